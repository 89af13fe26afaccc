package hooklint

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/program"
	"grapnel/internal/plan/shell"
)

func (s source) quote(node syntax.Node) string { return shell.Text(s.code, node) }

func (l *linter) reportNode(m mistake, s source, node syntax.Node) {
	l.report(m, s.at(int(node.Pos().Line())), s.quote(node))
}

// shellSteps applies the checks that need a shell's grammar, and returns the simple commands in order.
func (l *linter) shellSteps(s source, file *syntax.File) (steps []step) {
	runBySh, bashism := s.shell == "sh" || s.shell == "dash", bashOnly
	bashism.note = l.shIsBash
	var path []syntax.Node
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			path = path[:len(path)-1]
			return true
		case *syntax.BinaryCmd:
			if hidesFailure(node) && !slices.ContainsFunc(path, isSubstitution) {
				l.reportNode(hiddenFailure, s, node)
			}
		case *syntax.CallExpr:
			l.unquoted(s, node)
			if len(node.Args) > 0 {
				steps = append(steps, callStep(s, node, path))
			}
		}
		if runBySh && needsBash(node) {
			l.reportNode(bashism, s, node)
		}
		path = append(path, node)
		return true
	})
	l.lastStatement(s, file.Stmts)
	return steps
}

func needsBash(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.ProcSubst, *syntax.ArrayExpr, *syntax.CStyleLoop:
		return true
	case *syntax.FuncDecl:
		return node.RsrvWord
	case *syntax.Redirect:
		return slices.Contains([]syntax.RedirOperator{syntax.WordHdoc, syntax.RdrAll, syntax.AppAll}, node.Op)
	case *syntax.ParamExp:
		return node.Repl != nil || node.Slice != nil || node.Index != nil
	case *syntax.CallExpr:
		if len(node.Args) == 0 {
			return false
		}
		name := node.Args[0].Lit()
		doubleEquals := slices.ContainsFunc(node.Args, func(word *syntax.Word) bool { return word.Lit() == "==" })
		return name == "source" || name == "[" && doubleEquals
	}
	return false
}

// In a substitution, || true gives an empty value, which the code goes on to test.
func isSubstitution(node syntax.Node) bool {
	_, ok := node.(*syntax.CmdSubst)
	return ok
}

// hidesFailure reports whether a list discards the verdict of a formatter, linter or test. Other steps, such as
// logging, are often meant as best effort.
func hidesFailure(list *syntax.BinaryCmd) bool {
	if list.Op != syntax.OrStmt || !text.Words("true :").Has(lastProgram(list.Y)) {
		return false
	}
	for node := range syntax.Preorder(list.X) {
		if word, ok := node.(*syntax.Word); ok && program.IsChecker(word.Lit()) {
			return true
		}
	}
	return false
}

// lastProgram returns the name of the last program in a list or pipeline: "…" if it is not plain, "" if there is none.
func lastProgram(stmt *syntax.Stmt) string {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		return lastProgram(cmd.Y)
	case *syntax.CallExpr:
		if len(cmd.Args) == 0 {
			return ""
		} else if name := cmd.Args[0].Lit(); name != "" {
			return name
		}
	case *syntax.TestClause, *syntax.ArithmCmd:
		return ""
	}
	return "…"
}

func callStep(s source, call *syntax.CallExpr, path []syntax.Node) step {
	name := call.Args[0].Lit()
	st := step{line: int(call.Pos().Line()), text: s.quote(call), prints: name == "echo" || name == "printf"}
	if name == "cat" && len(call.Args) == 1 { // of a here-document
		st.prints, st.text = true, s.quote(path[len(path)-1])
	}
	if name == "exit" && len(call.Args) > 1 {
		st.exit = call.Args[1].Lit()
	}
	for i, outer := range path {
		switch outer := outer.(type) {
		case *syntax.CmdSubst:
			st.prints = false
		case *syntax.BinaryCmd:
			st.prints = st.prints && (outer.Op != syntax.Pipe || path[i+1] != outer.X)
		case *syntax.Stmt:
			st.redirect(outer.Redirs)
		}
	}
	return st
}

func (st *step) redirect(redirects []*syntax.Redirect) {
	for _, r := range redirects {
		toStderr := text.Words("2 /dev/stderr").Has(r.Word.Lit())
		toFile := r.Op == syntax.RdrOut || r.Op == syntax.AppOut
		if toStderr {
			st.stderr = true
		} else if toFile && r.N == nil {
			st.prints = false
		}
	}
}

func (l *linter) unquoted(s source, call *syntax.CallExpr) {
	if len(call.Args) > 0 && call.Args[0].Lit() == "echo" {
		return
	}
	for _, word := range call.Args {
		if slices.ContainsFunc(word.Parts, s.expandsToRoot) {
			l.reportNode(unquotedPath, s, word)
		}
	}
}

// expandsToRoot reports whether a part of a word gives the project's or the plugin's path.
func (s source) expandsToRoot(part syntax.WordPart) bool {
	switch part := part.(type) {
	case *syntax.ParamExp:
		return part.Param != nil && placeholders.Has(part.Param.Value)
	case *syntax.CmdSubst:
		return matches("^"+gitRoot+"$", s.quote(part))
	}
	return false
}

func isTest(stmt *syntax.Stmt) bool {
	_, isClause := stmt.Cmd.(*syntax.TestClause)
	_, isCall := stmt.Cmd.(*syntax.CallExpr)
	return isClause || isCall && text.Words("[ test").Has(lastProgram(stmt))
}

// lastStatement looks at the statements whose status becomes the hook's.
func (l *linter) lastStatement(s source, stmts []*syntax.Stmt) {
	if len(stmts) == 0 {
		return
	}
	switch cmd := stmts[len(stmts)-1].Cmd.(type) {
	case *syntax.Block:
		l.lastStatement(s, cmd.Stmts)
	case *syntax.Subshell:
		l.lastStatement(s, cmd.Stmts)
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			l.lastStatement(s, cmd.Then)
		}
	case *syntax.CaseClause:
		for _, item := range cmd.Items {
			l.lastStatement(s, item.Stmts)
		}
	case *syntax.BinaryCmd:
		for link := cmd; link != nil && link.Op == syntax.AndStmt; link, _ = link.X.Cmd.(*syntax.BinaryCmd) {
			if text.Words("command which type hash").Has(lastProgram(link.X)) {
				l.reportNode(absentTool, s, cmd)
			} else if isTest(link.X) {
				l.reportNode(finalTest, s, cmd)
			}
		}
	}
}
