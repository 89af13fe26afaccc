package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// redirected runs a statement in one scope, with its redirections.
func (w *walker) redirected(f frame, s scope, stmt *syntax.Stmt) (out outcome) {
	var redirects []Redirect
	var target *Redirect // of standard output
	for _, r := range stmt.Redirs {
		redirect, ok := w.redirect(&f, s, r)
		if !ok {
			continue
		}
		redirects = append(redirects, redirect)
		if redirect.Mode != Input && (r.N == nil || r.N.Value == "1") && !terminals.Has(redirect.Path) {
			target = &redirect
		}
	}
	if target != nil {
		f.stdout, f.diverted = new(strings.Builder), true
	}
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		out = w.call(f, s, call, redirects)
	} else {
		c := w.record(f, s, []string{""}, redirects)
		switch {
		case f.stdin != "":
		case stmt.Cmd == nil:
			f.print(c.output()) // as in $(<file)
		case c.Inputs() != nil:
			f.stdin = c.output() + "\n" // as in done <file
		}
		out = w.compound(f, []scope{s}, stmt.Cmd)
	}
	if target != nil {
		w.write(resolve(s.dir, target.Path), f.stdout.String(), target.Mode == Append)
	}
	return out
}

func (w *walker) write(file, content string, appended bool) {
	if appended {
		old, _, _ := w.content(frame{}, file)
		content = old + content
	}
	spend(&w.expanded, len(content), maxExpanded, "expanded byte")
	put(&w.written, file, content)
}

// redirect expands a redirection. It sets the frame's input, and reports whether a file is named.
func (w *walker) redirect(f *frame, s scope, r *syntax.Redirect) (Redirect, bool) {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if r.Hdoc != nil && (r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`)) {
			f.stdin = r.Hdoc.Lit() // a quoted delimiter turns expansion off
		} else {
			f.stdin = w.single(*f, s, r.Hdoc, expand.Document)
		}
		return Redirect{}, false
	case syntax.WordHdoc:
		f.stdin = w.single(*f, s, r.Word, literal) + "\n"
		return Redirect{}, false
	}
	unglobbed := *f
	file := strings.Join(w.fields(&unglobbed, s, []*syntax.Word{r.Word}), " ")
	switch op := r.Op.String(); {
	case file == "" || strings.HasSuffix(op, "&") && strings.Trim(file, "0123456789-") == "":
		return Redirect{}, false
	case op[0] == '<':
		f.stdin = w.written[resolve(s.dir, file)]
		return Redirect{Input, file}, true
	case strings.Contains(op, ">>"):
		return Redirect{Append, file}, true
	}
	return Redirect{Truncate, file}, true
}

func (w *walker) call(f frame, s scope, call *syntax.CallExpr, redirects []Redirect) outcome {
	assigned := s
	for _, a := range call.Assigns {
		assigned = w.assign(f, assigned, a)
	}
	var words []string
	if len(call.Args) > 0 {
		expanding := f
		expanding.capturedBy = call.Args[0].Lit()
		words = w.fields(&expanding, s, call.Args)
		f.globbed = expanding.globbed
	}
	if len(words) == 0 {
		if len(redirects) > 0 {
			w.record(f, s, []string{""}, redirects)
		}
		return either(assigned)
	}
	out := w.run(f, assigned, words, redirects)
	if len(call.Assigns) > 0 && words[0] != "read" && words[0] != "cd" {
		return either(s) // the assignments were for this command alone
	}
	return out
}

// ProgramName returns the name under which a program is known to the tables.
func ProgramName(program string) string {
	if program == "" {
		return ""
	}
	name := strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/")))
	if at := strings.LastIndexByte(name, '@'); at > 0 { // npx tool@version
		name = name[:at]
	}
	if ext := path.Ext(name); ext == ".exe" || ext == ".cmd" || ext == ".com" {
		return strings.TrimSuffix(name, ext)
	}
	return name
}

func (w *walker) record(f frame, s scope, words []string, redirects []Redirect) *Command {
	c := &Command{
		Name: ProgramName(words[0]), Program: words[0], Args: words[1:], Dir: s.dir, Stdin: f.stdin, Redirects: redirects,
		Remote: f.remote, Script: f.script, Inline: f.inline, CapturedBy: f.capturedBy, Diverted: f.diverted, Given: f.given,
		globbed: f.globbed, id: len(w.line.Commands),
	}
	if words[0] == Unknown("SHELL") {
		c.Name = "sh"
	}
	w.line.Commands = append(w.line.Commands, c)
	return c
}

// run records a command and follows it into whatever it starts.
func (w *walker) run(f frame, s scope, words []string, redirects []Redirect) outcome {
	if len(words) == 0 {
		return either(s)
	}
	f = f.deeper()
	c := w.record(f, s, words, redirects)
	if out, ok := w.defined(f, s, c); ok {
		return out
	}
	if out, ok := w.builtin(f, s, c); ok {
		return out
	}
	if c.Name != "sh" && len(c.Args) > 0 && !Known(c.Program) && Fill(c.Program, "") == "" {
		words := c.Args // an unknown prefix, such as $SUDO, may be empty
		if first := strings.ToLower(words[0]); first == "-rf" || first == "-fr" {
			words = append([]string{"rm"}, words...)
		}
		w.run(f, s, words, nil)
	} else if !w.unwrap(f, s, c) && !w.interpret(f, s, c) {
		w.foresee(f, c)
	}
	return either(s)
}

// defined runs a function or alias that the line itself defined.
func (w *walker) defined(f frame, s scope, c *Command) (outcome, bool) {
	body, isFunction := w.functions[c.Program]
	alias, isAlias := w.aliases[c.Program]
	if !isFunction && !isAlias {
		return outcome{}, false
	}
	if slices.Contains(f.calling, c.Program) {
		c.ForkBomb = isFunction && len(w.line.Sources(c.Stdin)) > 0 && w.line.Sources(c.Stdin)[0].Program == c.Program
		f.print(c.output())
		return outcome{}, false
	}
	c.Wraps = true
	f.calling = append(slices.Clip(f.calling), c.Program)
	if isAlias {
		return w.source(f, []scope{s}, alias+" "+quoteAll(c.Args)), true
	}
	inner := s
	inner.params = new(append([]string{c.Program}, c.Args...))
	after := slices.Clone(w.body(f, []scope{inner}, []*syntax.Stmt{body}))
	for i := range after {
		after[i].params = s.params
	}
	return either(after...), true
}
