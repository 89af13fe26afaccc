package winshell

import (
	"slices"
	"strings"

	"grapnel/internal/base/text"
)

// An invocation is one command of a pipeline.
type invocation struct {
	arguments []argument // the first is the command's name
	source    string     // as written
	input     *pipeline  // nil for the first command
}

// A cmdletCall is an invocation whose arguments have been given to their parameters.
type cmdletCall struct {
	invocation
	bound
}

// A cmdlet is a built-in command of PowerShell.
type cmdlet struct {
	names      text.Words
	positional text.Words // the parameters that take arguments without a name, in order
	translate  func(cmdletCall) pipeline
}

// The parameters of all cmdlets. An abbreviation means the first that it fits.
const (
	switchParameters text.Words = "recurse rf force whatif append file directory leaf parent raw wait"
	valuedParameters text.Words = `path literalpath filepath destination filter include exclude value newname name id
		itemtype type childpath pattern uri method body outfile argumentlist args verb inputobject
		object encoding erroraction ea errorvariable warningaction depth totalcount tail head headers contenttype
		foregroundcolor backgroundcolor workingdirectory windowstyle timeoutsec
		redirectstandardoutput redirectstandarderror computername cn hostname session vmname`
)

var cmdlets = []cmdlet{
	{"remove-item ri rm del erase rd rmdir", "path", removeItem},
	{"get-childitem gci dir ls", "path filter", getChildItem},
	{"where-object where ?", "", whereObject},
	{"foreach-object foreach %", "", forEachObject},
	{"sort-object sort select-object select format-table ft format-list fl out-string out-host", "", passOn},
	{"out-null measure-object measure", "", discard},
	{"get-content gc cat type more format-hex import-csv", "path", getContent},
	{"select-string sls", "pattern path", selectString},
	{"set-content out-file clear-content clc export-csv", "path value", setContent},
	{"add-content ac", "path value", addContent},
	{"tee-object tee", "path", teeObject},
	{"new-item ni", "path", newItem},
	{"mkdir md", "path", makeFolder},
	{"copy-item copy cp cpi", "path destination", copyItem},
	{"move-item move mv mi", "path destination", moveItem},
	{"rename-item ren rni", "path newname", renameItem},
	{"set-location cd chdir sl", "path", setLocation},
	{"push-location pushd", "path", pushLocation},
	{"pop-location popd", "", popLocation},
	{"get-location gl pwd", "", getLocation},
	{"get-item gi resolve-path rvpa convert-path", "path", getItem},
	{"join-path", "path childpath", joinPaths},
	{"split-path", "path", splitPath},
	{"test-path", "path", testPath},
	{"write-output write-host write-warning write-error write echo", "object", writeOutput},
	{"get-process gps ps", "name", getProcess},
	{"stop-process spps kill", "id", stopProcess},
	{"start-process saps start", "filepath argumentlist", startProcess},
	{"invoke-expression iex", "value", invokeExpression},
	{"invoke-webrequest iwr invoke-restmethod irm", "uri", invokeWebRequest},
	{"invoke-command icm", "", invokeCommand},
}

func (p *powerShell) command(call invocation) pipeline {
	if len(call.arguments) == 0 || len(call.arguments[0].values) == 0 {
		return call.piped(":")
	}
	if block := call.arguments[0].block; block != "" {
		return call.piped(group(block))
	}
	name, arguments := strings.ToLower(call.arguments[0].values[0].text), call.arguments[1:]
	if _, ok := p.functions[name]; ok {
		return call.piped(p.call(name, arguments))
	}
	i := slices.IndexFunc(cmdlets, func(c cmdlet) bool { return c.names.Has(name) })
	if i < 0 {
		return call.piped(external(flatten(call.arguments)))
	}
	b := bindArguments(arguments, cmdlets[i].positional, valuedParameters, switchParameters)
	if b.isOn("whatif") == yes {
		return call.piped(":")
	}
	return cmdlets[i].translate(cmdletCall{call, b})
}

// piped returns the pipeline that ends in a shell command.
func (c invocation) piped(command string) pipeline {
	if c.input == nil {
		return pipeline{code: command}
	}
	return pipeline{code: c.input.String() + " | " + command}
}

// paths returns the paths that the call names or, if it names none, that it is piped.
func (c cmdletCall) paths() []word {
	if named := c.namedPaths(); len(named) > 0 || c.input == nil {
		return named
	}
	return c.input.values()
}

func (c cmdletCall) namedPaths() []word {
	if exact := slices.Concat(c.bound["literalpath"], c.bound["filepath"]); len(exact) > 0 {
		return exact
	}
	return c.bound["path"]
}

// variable returns the variable that a path on the Env: drive names. It is "" for the whole drive.
func (c cmdletCall) variable() (name string, ok bool) {
	name, ok = strings.CutPrefix(strings.ToUpper(concat(c.namedPaths()...).text), "ENV:")
	return strings.Trim(name, "/*"), ok
}

func run(command string, words ...word) pipeline { return pipeline{code: simple(command, words...)} }

// filters returns the tests of find that do what -Filter, -Include and -Exclude do.
func (c cmdletCall) filters() string {
	tests := nameTests(c.bound["filter"]) + nameTests(c.bound["include"])
	if c.has("exclude") {
		tests += " !" + nameTests(c.bound["exclude"])
	}
	return tests
}

// nameTests returns the test of find for any of the patterns.
func nameTests(patterns []word) string {
	tests := text.Map(patterns, func(pattern word) string { return " -name " + pattern.exact() })
	if len(tests) > 1 {
		return ` \(` + strings.Join(tests, " -o") + ` \)`
	}
	return strings.Join(tests, "")
}

func removeItem(c cmdletCall) pipeline {
	if name, ok := c.variable(); ok {
		return run("unset", literal(name))
	}
	switches, paths := splitSwitches(c.paths()) // cmd's, which people type here too
	command := "rm"
	if c.has("recurse") || c.has("rf") || switches.Has("s") {
		command = "rm -r"
	}
	if c.filters() == "" {
		return run(command, paths...)
	}
	depth := " -maxdepth 0"
	if command != "rm" && !c.has("exclude") {
		depth = ""
	}
	return run(command, output(simple("find", paths...)+depth+c.filters()))
}

func getChildItem(c cmdletCall) pipeline {
	if name, ok := c.variable(); ok {
		return pipeline{code: "printenv " + literal(name).posix}
	}
	paths := c.paths()
	if len(paths) == 0 {
		paths = []word{literal(".")}
	}
	if drive, _, _ := strings.Cut(paths[0].text, ":"); literal(drive).is("hkcu hklm registry cert") {
		return values(paths...) // they stand for their keys, which no search of files would find
	}
	isPattern := strings.ContainsAny(concat(paths...).text, "*?")
	code := simple("find", paths...)
	switch {
	case isPattern && !c.has("recurse"):
		code += " -maxdepth 0"
	case isPattern:
	case c.has("recurse"):
		code += " -mindepth 1"
	default:
		code += " -mindepth 1 -maxdepth 1"
	}
	if c.has("file") {
		code += " -type f"
	} else if c.has("directory") {
		code += " -type d"
	}
	return pipeline{code: code + c.filters(), finds: true}
}

// whereObject narrows a search by a test of names. Any other filter is taken to pass every file.
func whereObject(c cmdletCall) pipeline {
	switch {
	case c.input == nil:
		return values()
	case c.input.listsProcesses:
		return namedProcesses(c.source)
	case c.input.finds:
		return pipeline{code: c.input.code + findTests(c.source), finds: true}
	}
	return passOn(c)
}

// namedProcesses returns the processes that pass a call of Where-Object, which are known only if it tests their name.
func namedProcesses(source string) pipeline {
	test := filterWords(source)
	testsName := len(test) == 3 && literal(test[0]).is("$_.name $_.processname name processname")
	if testsName && literal(test[1]).is("-eq -like -match") {
		return pipeline{code: byName("pgrep", []word{literal(test[2])}), listsProcesses: true}
	}
	return values(unknown())
}

// filterWords returns the words of the test in the source of a call of Where-Object.
func filterWords(source string) []string {
	return strings.FieldsFunc(source, func(r rune) bool { return strings.ContainsRune(" \t\n{}'\"", r) })[1:]
}

// findTests returns the tests of find for the source of a call of Where-Object, or "" if it has others.
func findTests(source string) string {
	var tests strings.Builder
	for fields := filterWords(source); len(fields) >= 3; fields = fields[3:] {
		property, pattern := strings.TrimPrefix(strings.ToLower(fields[0]), "$_."), fields[2]
		if property == "extension" {
			pattern = "*" + pattern
		} else if property != "name" || strings.Contains(pattern, "$") {
			return ""
		}
		switch strings.ToLower(fields[1]) {
		case "-ne", "-notlike":
			tests.WriteString(" !")
		case "-eq", "-like":
		default:
			return ""
		}
		tests.WriteString(" -iname " + text.Quote(pattern))
		switch {
		case len(fields) == 3:
			return ` \(` + tests.String() + ` \)`
		case strings.EqualFold(fields[3], "-or"):
			tests.WriteString(" -o")
		case !strings.EqualFold(fields[3], "-and"):
			return ""
		}
		fields = fields[1:]
	}
	return ""
}

func forEachObject(c cmdletCall) pipeline {
	blocks := text.Map(c.arguments, func(a argument) string { return a.block })
	if c.input == nil || sequence(blocks...) == ":" {
		return passOn(c)
	}
	if keepsNames(c.source) {
		return c.piped("cut -d= -f1")
	}
	return pipeline{code: loop(currentItem, c.input.values(), sequence(blocks...))}
}

// keepsNames reports whether a call of ForEach-Object keeps only what stands before "=" on each line.
func keepsNames(source string) bool {
	const forms text.Words = "$_-split=[0] $_-split=,2[0] $_.split=[0] $_.split=,2[0] $_-replace=.* $_-replace=.*,"
	body := strings.NewReplacer("(", "", ")", "").Replace(strings.Join(filterWords(source), ""))
	return forms.Has(strings.TrimSuffix(strings.ToLower(body), ".trim"))
}

func passOn(c cmdletCall) pipeline {
	if c.input == nil {
		return values()
	}
	return *c.input
}

func discard(c cmdletCall) pipeline { return c.piped("wc -l") }

func getContent(c cmdletCall) pipeline {
	if name, ok := c.variable(); ok {
		return run("printenv", literal(name))
	}
	return run("cat", c.paths()...)
}

func selectString(c cmdletCall) pipeline {
	pattern := "grep -e " + concat(c.bound["pattern"]...).exact()
	if slices.ContainsFunc(c.arguments, func(a argument) bool { return a.parameter == "quiet" }) {
		pattern += " -q"
	}
	if c.input != nil && c.input.finds {
		return run(pattern, c.paths()...)
	}
	return c.piped(simple(pattern, c.namedPaths()...))
}

func setContent(c cmdletCall) pipeline {
	if c.has("append") {
		return c.write(">>")
	}
	return c.write(">")
}

func addContent(c cmdletCall) pipeline { return c.write(">>") }

func (c cmdletCall) write(operator string) pipeline {
	paths, content := c.namedPaths(), c.bound["value"]
	if c.has("literalpath") && content == nil { // the first positional argument is then the value
		content = c.bound["path"]
	}
	switch {
	case len(paths) != 1:
		return run("tee", c.paths()...)
	case c.input != nil:
		return c.piped("cat" + redirect(operator, paths[0]))
	}
	return pipeline{code: simple("echo", content...) + redirect(operator, paths[0])}
}

func teeObject(c cmdletCall) pipeline {
	if c.has("append") {
		return c.piped(simple("tee -a", c.namedPaths()...))
	}
	return c.piped(simple("tee", c.namedPaths()...))
}

func newItem(c cmdletCall) pipeline {
	if c.has("name") {
		c.bound["path"] = []word{joinPath(slices.Concat(c.bound["path"], c.bound["name"]))}
	}
	switch kind := concat(slices.Concat(c.bound["itemtype"], c.bound["type"])...); {
	case kind.is("directory dir"):
		return makeFolder(c)
	case c.has("force") && !kind.is("symboliclink junction hardlink"):
		return c.write(">")
	}
	return run("touch", c.paths()...)
}

func makeFolder(c cmdletCall) pipeline { return run("mkdir -p", c.paths()...) }

func copyItem(c cmdletCall) pipeline {
	if c.has("recurse") {
		return c.transfer("cp -r")
	}
	return c.transfer("cp")
}

func moveItem(c cmdletCall) pipeline { return c.transfer("mv") }

func (c cmdletCall) transfer(command string) pipeline {
	sources, destination := c.paths(), c.bound["destination"]
	switch {
	case destination != nil:
	case c.has("literalpath"):
		destination = c.bound["path"]
	case c.input != nil:
		sources, destination = c.input.values(), c.bound["path"]
	}
	if destination == nil {
		destination = []word{literal(".")}
	}
	return run(command, slices.Concat(sources, destination)...)
}

func renameItem(c cmdletCall) pipeline {
	return pipeline{code: rename(slices.Concat(c.paths(), c.bound["newname"]))}
}

func setLocation(c cmdletCall) pipeline {
	_, paths := splitSwitches(c.paths())
	return run("cd", paths...)
}

func pushLocation(c cmdletCall) pipeline { return run("pushd", c.paths()...) }

func popLocation(cmdletCall) pipeline { return run("popd") }

func getLocation(cmdletCall) pipeline { return values(environment("PWD")) }

func getItem(c cmdletCall) pipeline {
	if _, ok := c.variable(); ok {
		return getChildItem(c)
	}
	return values(c.paths()...)
}

func joinPaths(c cmdletCall) pipeline {
	return values(joinPath(slices.Concat(c.paths(), c.bound["childpath"])))
}

func splitPath(c cmdletCall) pipeline {
	if c.has("leaf") {
		return run("basename", c.paths()...)
	}
	return values(parent(c.paths()...))
}

func testPath(c cmdletCall) pipeline { return values(unknown(c.paths()...)) }

func writeOutput(c cmdletCall) pipeline {
	if c.input != nil {
		return *c.input
	}
	return run("echo", slices.Concat(c.bound["object"], c.bound["inputobject"])...)
}

func getProcess(c cmdletCall) pipeline {
	if c.has("id") {
		return values(c.bound["id"]...)
	}
	return pipeline{code: byName("pgrep", c.bound["name"]), listsProcesses: true}
}

// byName returns pgrep or pkill for each of the names.
func byName(command string, names []word) string {
	if len(names) > 1 {
		return loop("process", names, command+` "$process"`)
	}
	name := concat(names...)
	name.text = strings.Trim(name.text, "*")
	return command + " " + name.exact()
}

func stopProcess(c cmdletCall) pipeline {
	switch {
	case c.has("name"):
		return pipeline{code: byName("pkill", c.bound["name"])}
	case c.input == nil:
		return run("kill", slices.Concat(c.bound["id"], c.bound["inputobject"])...)
	case c.input.listsProcesses:
		return pipeline{code: strings.Replace(c.input.code, "pgrep", "pkill", 1)}
	}
	return run("kill", c.input.values()...)
}

func startProcess(c cmdletCall) pipeline {
	line := slices.Clone(c.bound["filepath"])
	for _, w := range slices.Concat(c.bound["argumentlist"], c.bound["args"]) {
		line = append(line, literal(" "), w)
	}
	if concat(c.bound["verb"]...).is("runas") {
		return pipeline{code: "sudo cmd /c " + concat(line...).exact()}
	}
	return pipeline{code: "cmd /c " + concat(line...).exact()} // the arguments are one line, which the program splits
}

func invokeExpression(c cmdletCall) pipeline {
	if c.has("value") {
		return run("pwsh -c", c.bound["value"]...)
	}
	return c.piped("pwsh")
}

func invokeWebRequest(c cmdletCall) pipeline {
	command := "curl" + c.option("-X", "method") + c.option("-d", "body") + c.option("-o", "outfile")
	return c.piped(simple(command, c.bound["uri"]...))
}

// option returns a flag with the argument of a parameter, or "" if the call has none.
func (c cmdletCall) option(flag, parameter string) string {
	if !c.has(parameter) {
		return ""
	}
	return " " + flag + " " + concat(c.bound[parameter]...).exact()
}

// invokeCommand runs a script block on each computer that the call names, or else here.
func invokeCommand(c cmdletCall) pipeline {
	hosts := slices.Concat(c.bound["computername"], c.bound["cn"], c.bound["hostname"], c.bound["session"],
		c.bound["vmname"])
	block := slices.IndexFunc(c.arguments, func(a argument) bool { return a.block != "" })
	if block > 1 && c.arguments[1].parameter == "" {
		hosts = c.arguments[1].values
	}
	if block < 0 || len(hosts) == 0 {
		return c.piped(external(flatten(c.arguments)))
	}
	var runs []string
	for _, host := range hosts {
		code := c.arguments[block].block
		if !host.is("localhost .") {
			code = "ssh " + host.exact() + " " + text.Quote(code)
		}
		runs = append(runs, code)
	}
	return pipeline{code: group(sequence(runs...))}
}
