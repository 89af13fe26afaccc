package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"grapnel/internal/base/text"
)

// A walker follows every path through a line.
type walker struct {
	Options
	line      *Line
	functions map[string]*syntax.Stmt
	aliases   map[string]string
	made      map[string]bool // the folders that earlier commands made
	removed   bool            // whether one may have removed something
	exited    scope           // at the latest exit

	steps, expanded, listed int
}

// A frame is what a statement inherits from the constructs around it.
type frame struct {
	Inherited
	stdout    *strings.Builder // nil where nothing reads it
	arguments []string         // that the outermost script on disk was given
	scripts   int              // how many files deep it is
	calling   []string         // the functions, aliases and scripts that are being run
	left      *[]scope         // where return, break and continue leave their scopes
	traps     *[]string        // where trap leaves its code
	depth     int
}

func (f frame) deeper() frame {
	f.depth++
	if f.depth > maxDepth {
		panic(tooDeep())
	}
	return f
}

// process analyses the text that a new shell is given. Its traps come last,
// since they see the values that it has set by then.
func (w *walker) process(f frame, s scope, source string) {
	var traps []string
	f.traps, f.left, s.errexit, s.dotglob = &traps, new([]scope), false, false
	if _, wasSourcing := s.get(ownPath); wasSourcing && s.params != nil {
		s = s.set(ownPath, (*s.params)[0])
	}
	if !f.Inline {
		source, f.Emptied = w.emptyUnset(source)
	}
	end := w.source(f, []scope{s}, source).all()
	if len(end) == 0 {
		end = []scope{w.exited}
	}
	for i := 0; i < len(traps); i++ {
		w.source(f, end, traps[i])
	}
}

// source analyses shell text in the current shell.
func (w *walker) source(f frame, in []scope, source string) outcome {
	w.spendBytes(len(source))
	file, err := Parse(source)
	if err != nil {
		if !f.Inline || Known(source) { // a program may add the rest as it runs
			w.fail(f, err)
		}
		w.line.Approximate = true
		return either(in...)
	}
	w.line.Approximate = w.line.Approximate || file.Name == zshName // its patterns can run code
	return w.list(f, in, file.Stmts)
}

func (w *walker) list(f frame, in []scope, stmts []*syntax.Stmt) outcome {
	out := either(in...)
	for i, stmt := range stmts {
		if i > 0 {
			_, isTested := stmts[i-1].Cmd.(*syntax.BinaryCmd)
			exits := func(s scope) bool { return s.errexit && !isTested }
			next := union(out.ok, slices.DeleteFunc(slices.Clone(out.failed), exits))
			if len(next) > 0 { // what follows a certain exit is still looked at
				in = next
			}
		}
		out = w.stmt(f, in, stmt)
	}
	return out
}

func (w *walker) stmt(f frame, in []scope, stmt *syntax.Stmt) (out outcome) {
	if stmt == nil {
		return either(in...)
	}
	if len(in) == 0 { // a test has ruled this branch out
		w.line.Approximate = true
		return outcome{}
	}
	f = f.deeper()
	w.spendStep()
	if _, simple := stmt.Cmd.(*syntax.CallExpr); simple || len(stmt.Redirs) > 0 {
		for _, s := range in {
			out = out.plus(w.redirected(f, s, stmt))
		}
	} else {
		out = w.compound(f, in, stmt.Cmd)
	}
	switch {
	case stmt.Background:
		return either(in...)
	case stmt.Negated:
		return outcome{out.failed, out.ok}
	}
	return out
}

func (w *walker) compound(f frame, in []scope, cmd syntax.Command) (out outcome) {
	w.line.Approximate = w.line.Approximate || !isFollowedExactly(cmd)
	switch cmd := cmd.(type) {
	case *syntax.Block:
		return w.list(f, in, cmd.Stmts)
	case *syntax.Subshell:
		f.left = nil
		w.list(f, in, cmd.Stmts)
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.AndStmt || cmd.Op == syntax.OrStmt {
			return w.andOr(f, in, cmd)
		}
		w.pipeline(f, in, cmd)
	case *syntax.IfClause:
		return w.branches(f, in, cmd)
	case *syntax.WhileClause:
		condition := w.list(f, in, cmd.Cond)
		return either(union(in, w.body(f, condition.all(), cmd.Do))...)
	case *syntax.ForClause:
		for _, s := range in {
			out = out.plus(either(w.forLoop(f, s, cmd)...))
		}
		return out
	case *syntax.CaseClause:
		w.substitutions(f, in[0], cmd.Word)
		out = either(in...)
		for _, item := range cmd.Items {
			out = out.plus(w.list(f, in, item.Stmts))
		}
		return out
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			w.functions[cmd.Name.Value] = cmd.Body
			break
		}
		w.stmt(f, in, cmd.Body) // zsh runs a nameless function at once
	case *syntax.TimeClause:
		return w.stmt(f, in, cmd.Stmt)
	case *syntax.CoprocClause:
		w.stmt(f, in, cmd.Stmt)
	case *syntax.DeclClause:
		for _, s := range in {
			out = out.plus(outcome{ok: []scope{w.declare(f, s, cmd)}})
		}
		return out
	case *syntax.TestClause:
		for _, s := range in {
			out = out.plus(w.testClause(f, s, cmd))
		}
		return out
	case nil:
	default:
		w.substitutions(f, in[0], cmd)
	}
	return either(in...)
}

// isFollowedExactly reports whether the analysis sees every command that a construct can run.
func isFollowedExactly(cmd syntax.Command) bool {
	switch cmd := cmd.(type) {
	case nil, *syntax.Block, *syntax.Subshell, *syntax.BinaryCmd, *syntax.IfClause, *syntax.TimeClause:
		return true
	case *syntax.DeclClause, *syntax.TestClause:
		return true
	case *syntax.ForClause:
		_, overWords := cmd.Loop.(*syntax.WordIter)
		return overWords && !cmd.Select
	}
	return false
}

// chain flattens a left-leaning run of operators, which may be far longer than
// the nesting limit. It returns the first statement and the links after it.
func chain(cmd *syntax.BinaryCmd, a, b syntax.BinCmdOperator) (*syntax.Stmt, []*syntax.BinaryCmd) {
	links := []*syntax.BinaryCmd{cmd}
	for {
		left, ok := cmd.X.Cmd.(*syntax.BinaryCmd)
		continues := ok && (left.Op == a || left.Op == b)
		if !continues || cmd.X.Negated || len(cmd.X.Redirs) > 0 {
			slices.Reverse(links)
			return cmd.X, links
		}
		cmd = left
		links = append(links, cmd)
	}
}

func (w *walker) andOr(f frame, in []scope, cmd *syntax.BinaryCmd) outcome {
	first, links := chain(cmd, syntax.AndStmt, syntax.OrStmt)
	start := len(w.line.Commands)
	out := w.stmt(f, in, first)
	for _, link := range links {
		if link.Op == syntax.OrStmt {
			out = w.stmt(f, out.failed, link.Y).plus(outcome{ok: out.ok})
			start = len(w.line.Commands)
			continue
		}
		after := f
		after.Given = w.line.Commands[start:]
		out = w.stmt(after, out.ok, link.Y).plus(outcome{failed: out.failed})
	}
	return out
}

func (w *walker) pipeline(f frame, in []scope, cmd *syntax.BinaryCmd) {
	first, links := chain(cmd, syntax.Pipe, syntax.PipeAll)
	stmts := []*syntax.Stmt{first}
	for _, link := range links {
		stmts = append(stmts, link.Y)
	}
	var previous []*Command
	stage := f
	stage.left = nil
	for i, stmt := range stmts {
		pipe := new(strings.Builder)
		stage.stdout = pipe
		if i == len(stmts)-1 {
			stage.stdout = f.stdout
		}
		start := len(w.line.Commands)
		w.stmt(stage, in, stmt)
		current := slices.Clip(w.line.Commands[start:])
		for _, c := range previous {
			if c.PipedTo == nil && c.captures == f.captures {
				c.PipedTo = current
			}
		}
		previous = current
		stage.Stdin, stage.Inputs = pipe.String(), nil
	}
}

func (w *walker) branches(f frame, in []scope, clause *syntax.IfClause) (out outcome) {
	for ; clause != nil; clause = clause.Else {
		if len(clause.Cond) == 0 {
			return out.plus(w.list(f, in, clause.Then))
		}
		condition := w.list(f, in, clause.Cond)
		out, in = out.plus(w.list(f, condition.ok, clause.Then)), condition.failed
	}
	return out.plus(outcome{ok: in})
}

// body runs one round of a loop.
func (w *walker) body(f frame, in []scope, stmts []*syntax.Stmt) []scope {
	var left []scope
	f.left = &left
	out := w.list(f, in, stmts)
	return union(out.all(), left)
}

func (w *walker) forLoop(f frame, s scope, loop *syntax.ForClause) []scope {
	iter, ok := loop.Loop.(*syntax.WordIter)
	if !ok {
		w.substitutions(f, s, loop.Loop)
		return w.body(f, []scope{s}, loop.Do)
	}
	var values []string
	values, f.globbed = w.fields(f, s, iter.Items)
	if !iter.InPos.IsValid() && s.params != nil {
		values = (*s.params)[1:]
	}
	// A long count says no more than one unknown number does.
	const longCount = 100
	isLongCount := len(values) > longCount && strings.Trim(strings.Join(values, ""), "0123456789") == ""
	if len(values) == 0 || isLongCount {
		values = []string{Unknown(iter.Name.Value)}
	}
	w.assigned(iter.Name.Value)
	if !Known(strings.Join(values, "")) { // so is the number of rounds
		w.line.Approximate = w.line.Approximate || assignsIn(loop.Do)
	}
	scopes := []scope{s}
	for _, value := range values {
		round := text.Map(scopes, func(s scope) scope { return s.set(iter.Name.Value, value) })
		if next := w.body(f, round, loop.Do); len(next) > 0 {
			scopes = next
		}
	}
	return scopes
}

// assignsIn reports whether statements may leave a variable or the folder different for the next round of a loop.
func assignsIn(stmts []*syntax.Stmt) bool {
	for node := range syntax.Preorder(&syntax.Block{Stmts: stmts}) {
		_, isAssignment := node.(*syntax.Assign)
		if lit, ok := node.(*syntax.Lit); isAssignment || ok && stateChangers.Has(lit.Value) {
			return true
		}
	}
	return false
}
