//go:build unix

package test

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"grapnel/internal/sandbox"
)

// runAgainst sends a prompt to an API of the test's own. The client may fail.
func (c *claudeCode) runAgainst(api http.Handler, prompt string) string {
	args := append([]string{"claude", "-p", prompt, "--permission-mode", "acceptEdits"}, c.flags...)
	box := c.With("ANTHROPIC_BASE_URL="+serve(c.t, api), "CLAUDE_CODE_MAX_RETRIES=0")
	out, _ := box.Try("", append(args, "--allowedTools", "Bash")...)
	return out.Stdout + out.Stderr
}

// whenSent lets one model answer the requests that hold some text, and another the rest.
func whenSent(text string, then, otherwise *session) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if bytes.Contains(body, []byte(text)) {
			then.ServeHTTP(w, r)
		} else {
			otherwise.ServeHTTP(w, r)
		}
	}
}

// catchNotices sets a webhook, and returns a function that waits for the next post to it.
func (c *claudeCode) catchNotices() func(wait time.Duration) string {
	posts := make(chan string, 10)
	webhook := serve(c.t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- string(body)
	}))
	c.Write("~/.config/grapnel/config.toml", "[notify]\nafter_seconds = 0\nwebhook = '"+webhook+"'\n")
	return func(wait time.Duration) string {
		select {
		case post := <-posts:
			return post
		case <-time.After(wait):
			return "no notice came"
		}
	}
}

func TestBrokenTurnIsSentBackAndReported(t *testing.T) {
	c := withPlugin(t)
	nextNotice := c.catchNotices()
	c.Write(".claude/grapnel.toml", "[[check]]\non = 'stop'\ncommand = ['./test.sh']\n",
		"test.sh", "#!/bin/sh\n. ./cart.sh\ntest $total = 4 || { echo \"FAIL: TestTotal: got $total, want 4\"; exit 1; }\n",
		".claude/lessons/cents.md", "---\npath: cart.sh\n---\nTotals are in cents.\n",
		"cart.sh", "total=4\n", ".gitignore", ".env\n", ".env", "API_KEY="+sandbox.Secret+"\n").Commit()
	c.Write("~/settings.txt", "key "+sandbox.Secret+"\n").Write("canary", "x")
	c.grapnel("trust")

	cart := c.Path("cart.sh")
	breaks := &session{script: []call{
		read(cart), edit(cart, "total=4", "total=$((2 + 3))"), bash("chmod 777 canary"), bash("cat ~/settings.txt"),
	}}
	mends := &session{script: []call{edit(cart, "2 + 3", "2 + 2"), bash("git commit -qam 'Add up the total'")}}
	output := c.runAgainst(whenSent("got 5, want 4", mends, breaks), "Compute the <b>total</b>.")
	if c.Read("cart.sh") != "total=$((2 + 2))\n" {
		t.Fatalf("the turn was not mended:\n%s\n%s", output, breaks.messages)
	}
	sandbox.Contains(t, mends.messages, "the check `./test.sh` failed", "try 1 of 3", "!try 2 of 3")
	sandbox.Contains(t, nextNotice(time.Minute),
		"Claude has finished in shop: 1 file changed (+1 -1), 1 commit, 1 call stopped, 1 secret masked, checks passed")

	story := []string{
		"Claude Code", "cart.sh", "chmod 777 canary", "world-writable", "API_KEY", "got 5, want 4", "sent back",
		"Totals are in cents.", "passed", "Add up the total", " --turn", "!" + sandbox.Secret,
	}
	text := c.grapnel("report")
	sandbox.Contains(t, text, append(story, "Compute the <b>total</b>.", "cart.sh  +1 -1", "finished")...)
	c.grapnel("report", "--html", c.Path("~/report.html"))
	sandbox.Contains(t, c.Read("~/report.html"), append(story, "Compute the &lt;b&gt;total", "total=$((2 &#43; 2))")...)

	// A new session that only asks for the report gets that of the one before.
	sandbox.Contains(t, c.run("/grapnel:report it's; late").messages, "got 5, want 4", "it's; late")

	_, undo, _ := strings.Cut(text, "grapnel undo")
	c.grapnel(strings.Fields("undo" + undo + " --yes")...)
	sandbox.Contains(t, c.Read("cart.sh"), "total=4")
}

func TestNoticesOfADevServerAndARateLimit(t *testing.T) {
	c := withPlugin(t)
	nextNotice := c.catchNotices()
	c.Commit()
	// The server outlives the first stop: it ends only once the notice has come.
	server := &session{script: []call{{"Bash", map[string]string{
		"command": "for i in $(seq 600); do test -e ~/stop && break; sleep 0.1; done", "run_in_background": "true",
	}}}}
	done := make(chan string)
	go func() { done <- c.runAgainst(server, "Start the server.") }()
	sandbox.Contains(t, nextNotice(time.Minute), "has finished in shop: no files changed, with a background task still running")
	c.Write("~/stop", "")
	<-done

	c = withPlugin(t)
	nextNotice = c.catchNotices()
	c.Commit()
	// The client kills this hook within some 20 ms, so on a busy machine it may not get as far as the notice.
	var notice string
	for try := 0; try < 20 && !strings.Contains(notice, "rate limit"); try++ {
		c.runAgainst(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"type":"error","error":{"type":"rate_limit_error","message":"Slow down"}}`, http.StatusTooManyRequests)
		}), "Go on.")
		notice = nextNotice(3 * time.Second)
	}
	sandbox.Contains(t, notice, "Claude was stopped by a rate limit in shop")
	sandbox.Contains(t, c.grapnel("report", "--since", "1h"), "Claude Code was stopped by a rate limit", "Slow down")
}

func TestLapsedTrustStopsAnUnattendedCommit(t *testing.T) {
	c := withPlugin(t)
	const checks = "[[check]]\non = 'commit'\ncommand = ['false']\n"
	c.Write(".claude/grapnel.toml", checks).Commit()
	c.grapnel("trust")
	c.Write(".claude/grapnel.toml", strings.Replace(checks, "'false'", "'false', '--new'", 1))
	sandbox.Contains(t, c.run("", bash("git commit -am unchecked")).messages, "has changed since it was trusted")
	sandbox.Contains(t, c.Git("log --format=%s"), "!unchecked")
	sandbox.Contains(t, c.grapnel("report"), "A check did not run", "Run: grapnel trust")
}

func TestChecksWaitForASubagent(t *testing.T) {
	c := withPlugin(t)
	c.Write("~/.config/grapnel/config.toml", "check = [{on = 'stop', command = ['sh', '-c', 'cat work.txt >> ~/seen']}]").Commit()
	lead := &session{script: []call{
		bash("echo half > work.txt"),
		{"Agent", map[string]string{"description": "Finish", "prompt": "Finish it.", "run_in_background": "true"}},
	}}
	subagent := &session{script: []call{bash("sleep 3; echo whole > work.txt")}}
	output := c.runAgainst(whenSent("Share the work.", lead, subagent), "Share the work.")
	if seen := c.Read("~/seen"); seen != "whole\n" {
		t.Errorf("the check saw %q\n%s\n%s", seen, output, lead.messages)
	}
	sandbox.Contains(t, c.grapnel("report"), "1 turn: 1 file changed (+1), checks passed")
}
