package transcript

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"grapnel/internal/sandbox"
	"grapnel/internal/text"
)

func said(words string) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":%q}}`, words) + "\n"
}

// ran returns a call and its result, with extra fields for the result's record.
func ran(tool, subject, failure, extra string) string {
	key := map[bool]string{true: "command", false: "file_path"}[tool == "Bash"]
	return fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t","name":%q,"input":{%q:%q}}]}}
{"type":"user",%s"message":{"content":[{"type":"tool_result","tool_use_id":"t","is_error":%v,"content":[{"type":"text","text":%q}]}]}}
`, tool, key, subject, extra, failure != "", failure)
}

func TestSift(t *testing.T) {
	const refused = "The user doesn't want to proceed with this tool use."
	for _, c := range []struct{ transcript, want string }{
		{
			ran("Bash", "npm i", refused, `"toolDenialKind":"user-rejected",`) + said(interruption+" for tool use]") + said("pnpm을 쓰세요"),
			`[{"kind":"rejected","tool":"Bash","subject":"npm i","said":"pnpm을 쓰세요"}]`,
		},
		{ran("Write", "a", refused+" To tell you how to proceed, the user said:\n안 돼요", ""), `[{"kind":"rejected","tool":"Write","subject":"a","said":"안 돼요"}]`},
		{
			ran("Read", "a", "", "") + said(interruption+"]") + said("<command-name>/model</command-name>") + said("그 파일 아니에요"),
			`[{"kind":"interrupted","tool":"Read","subject":"a","said":"그 파일 아니에요"}]`,
		},
		{
			ran("Bash", "python -m pytest", "Exit code 127", "") + ran("Bash", "ls", "", "") + ran("Bash", "uv run python -m pytest", "", ""),
			`[{"kind":"retried","tool":"Bash","subject":"python -m pytest","detail":"Exit code 127","worked":"uv run python -m pytest"}]`,
		},
		{ran("Bash", "make", "Exit code 2", "") + ran("Edit", "a", "", "") + ran("Bash", "make", "", ""), `[]`},
		{strings.Repeat(ran("Edit", "a", "", ""), 5), `[{"kind":"churn","subject":"a","edits":5}]`},
		{ran("Bash", "x", "PreToolUse:Bash hook error: Grapnel: no.", `"toolDenialKind":"hook",`), `[{"kind":"stopped","tool":"Bash","subject":"x","detail":"no."}]`},
		{said("첫 요청") + ran("Write", "a", "", "") + said("아니요"), `[{"kind":"reply","subject":"a","said":"아니요"}]`},
		{ran("Write", "a", "", "") + `{"type":"user","isMeta":true,"message":{"content":"a skill"}}`, `[]`},
	} {
		const noise = `{"type":"api-request-blob","message":"other"}` + "\n{damaged\n\n"
		found, err := Sift(strings.NewReader(text.BOM + strings.ReplaceAll(c.transcript, "}\n", "}\r\n") + "\n" + noise))
		if got, _ := json.Marshal(found.Evidence); err != nil || string(got) != c.want || found.Skipped != 1 {
			t.Errorf("got  %s (%d skipped, %v)\nwant %s", got, found.Skipped, err, c.want)
		}
	}
}

func TestSiftIsBounded(t *testing.T) {
	found, err := Sift(strings.NewReader(said(strings.Repeat("x", maxRecord)) + strings.Repeat(ran("Write", "a", "no", `"toolDenialKind":"x",`), 100)))
	if err != nil || len(found.Evidence) != perKind || found.Omitted != 100-perKind || found.Skipped != 1 {
		t.Errorf("got %d pieces, %d omitted, %d skipped, %v", len(found.Evidence), found.Omitted, found.Skipped, err)
	}
}

func TestRecentLeavesOutSiblings(t *testing.T) {
	box := sandbox.New(t).Write("web/a", "")
	folder := "~/.claude/projects/" + strings.NewReplacer("/", "-", ":", "-", "_", "-", ".", "-").Replace(box.Project)
	box.Write(folder+"/own.jsonl", "", folder+"-web/sub.jsonl", "", folder+"-admin/sibling.jsonl", "")
	sandbox.Contains(t, strings.Join(Recent(box.Workspace()), " "), "own.jsonl", "sub.jsonl", "!sibling.jsonl")
}
