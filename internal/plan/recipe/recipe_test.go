package recipe

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"grapnel/internal/sandbox"
)

type testCase struct{ file, args, want string }

// The steps are written as "target: script", with " | " between them.
var makeCases = []testCase{
	{"a: b c\n\t@echo a\nb: c\n\t-echo b\nc: ; echo c\n", "", "c: echo c | b: echo b | a: echo a"},
	{".PHONY: a\n%.o: %.c\n\tcc\na:\n\techo a\nb:\n\techo b\n", "", "a: echo a"},
	{".DEFAULT_GOAL := b\na:\n\techo a\nb:\n\techo b\n", "", "b: echo b"},
	{"a b:\n\techo $@\n", "b a b missing", "b: echo b | a: echo a"},
	{"a: b\n\techo a\nb: a\n\techo b\n", "", "b: echo b | a: echo a"},
	{"\ufeffa: # all\r\n\t# note\r\n\r\n\tcd x\r\n\techo a \\\r\n\t b\r\n", "", "a: cd x | a: echo a \\\n b"},
	{".ONESHELL:\na:\n\tcd x\n\t@rm y\n", "", "a: cd x\nrm y"},
	{".RECIPEPREFIX = >\na:\n> rm y\n", "", "a: rm y"},
	{"A = $(B)\nC := $(B)x\nB = 1 \\\n 2 # c\nB += 3\nB ?= 4\na:\n\techo $A ${C} $$d\n", "", "a: echo 1 2 3 ${B:-}x $d"},
	{"OUT = build\nclean:\n\t$(RM) -r $(OUT)\n", "OUT=src", "clean: rm -f -r src"},
	{"override OUT = build\nclean:\n\trm $(OUT)\n", "OUT=src", "clean: rm build"},
	{"export D = src\nclean:\n\trm $$D\n", "", "clean: export D='src'\nrm $D"},
	{"a: D = x\na: b\nb c:\n\trm $(D)\nD = y\n", "a c", "b: rm x | c: rm y"},
	{"a:\n\t$(MAKE) -C web b\n\trm $(CURDIR)/x $(HOME)/y $(origin z)\n", "", "a: make -C web b | a: rm ${PWD}/x ${HOME:-}/y ${UNKNOWN}"},
	{"F := $(shell find . -name '*.o')\nG != ls\na:\n\trm $(F) $(G)\n", "", "a: rm $( find . -name '*.o' ) $( ls )"},
	{"S = $(wildcard src/*.c)\na:\n\trm $(S:.c=.o) $(patsubst src/%.c,out/%.d,$(S))\n", "", "a: rm src/*.o out/*.d"},
	{"a:\n\trm $(filter-out keep,$(wildcard *))\n", "", "a: rm ${UNKNOWN}"},
	{"a:\n\techo $(addprefix x/,a b) $(notdir p/q) $(filter %.c,a.c b.h) $(word 2,a b) $(if ,a,b) $(subst a,b,aa)\n", "", "a: echo x/a x/b q a.c b b bb"},
	{"a:\n\t$(foreach d,x y,rm $(d);)\n", "", "a: rm x; rm y;"},
	{"define wipe\n@rm $(1)\nrm $2\nendef\na:\n\t$(call wipe,x,y)\n", "", "a: rm x | a: rm y"},
	{"define T\n$(1):\n\trm $$@\nendef\n$(foreach n,a b,$(eval $(call T,$(n))))\n", "b", "b: rm b"},
	{"M = 1\na:\nifeq ($(M),0)\n\trm x\nelse ifneq \"$(M)\" \"1\"\n\trm y\nelse\n\trm z\nendif\n", "", "a: rm z"},
	{"a:\nifdef CI\n\trm x\nelse\n\trm y\nendif\n", "", "a: rm x | a: rm y"},
	{"drop-%: in/%\n\tdropdb $* $<\n", "drop-dev", "drop-dev: dropdb dev in/dev"},
	{"a: main.c\n%:\n\trm $@\n", "a", "a: rm a"},
	{"a.o b.o: %.o: %.c | out\n\tcc $<\n", "b.o", "b.o: cc b.c"},
	{"a:\n\t$(Q)rm x\n\t$(SUDO) rm y\n\t$(BIN)/z\n", "", "a: rm x | a: rm y | a: ${BIN:-}/z"},
	{"a::\n\trm x\na::\n\trm y\n", "", "a: rm x | a: rm y"},
	{"include db.mk\n-include none.mk\na: reset\n", "a", "reset: dropdb app"},
	{"A = $(A) x\na:\n\trm $(A)\n", "", "a: rm ${UNKNOWN} x"},
}

var justCases = []testCase{
	{"a: b && c\n  @echo a\n\n  -echo 2\nb:\n\techo b\n@c: b\n  # note\n  echo c\n", "", "b: echo b | a: echo a | a: echo 2 | c: echo c"},
	{"a:\n  echo a\n[default]\nb:\n  echo b\n", "", "b: echo b"},
	{"\ufeffalias c := clean\r\n# Tidy: all\r\nclean:\r\n  rm x \\\r\n    y\r\n", "c", "clean: rm x \\\n  y"},
	{"out := 'build'\nall := out / \"x\" + 'y'\nclean:\n  rm {{ all }} {{{{z}}\n", "", "clean: rm build/xy {{z}}"},
	{"out := 'build'\nclean:\n  rm {{out}}\n", "out=src clean", "clean: rm src"},
	{"a d='x:y' e=(d + 'z'):\n  rm {{d}} {{e}}\n", "", "a: rm x:y x:yz"},
	{"a d:\n  rm {{d}}\nb *all:\n  rm {{all}}\n", "a x b y a", "a: rm x | b: rm y a"},
	{"a: (b 'x') (b 'y') (b 'x')\nb d:\n  rm {{d}}\n", "", "b: rm x | b: rm y"},
	{"export D := 'x'\na $e:\n  rm $D $e\n", "a y", "a: export D='x'\nexport e='y'\nrm $D $e"},
	{"set positional-arguments\na *all:\n  rm \"$@\"\n", "a x", "a: set -- 'x'\nrm \"$@\""},
	{"[working-directory: 'web']\na:\n  rm x\n", "", "a: cd 'web' || exit\nrm x"},
	{"a:\n  #!/usr/bin/env bash\n  cd x\n  rm y\n", "", "a: #!/usr/bin/env bash\ncd x\nrm y"},
	{"a:\n  #!/usr/bin/env python3\n  go()\n", "", "a: printf '%s\\n' '#!/usr/bin/env python3\ngo()' | python3 -"},
	{"[script('node')]\na:\n  go()\n", "", "a: printf '%s\\n' 'go()' | node -"},
	{"set shell := ['pwsh', '-c']\na:\n  ri x\n", "", "a: pwsh -c 'ri x'"},
	{"[unix]\na:\n  rm x\n[windows]\na:\n  del x\n", "", "a: rm x"},
	{"d := if 'a' == 'b' {\n 'x' } else { 'y' }\na:\n  rm {{d}} {{if os() == 'x' { 'p' } else { 'q' } }}\n", "", "a: rm y ${UNKNOWN}"},
	{"d := `ls`\na:\n  rm {{d}} {{env('D', 'x')}} {{home_directory()}} {{uuid()}}\n", "", "a: rm $( ls ) ${D:-x} ${HOME} ${UNKNOWN}"},
	{"a:\n  rm x\n", "missing a", ""},
}

func runMake(file, args string) ([]Step, error) {
	var goals []string
	variables := map[string]string{}
	for arg := range strings.FieldsSeq(args) {
		if name, value, ok := strings.Cut(arg, "="); ok {
			variables[name] = value
		} else {
			goals = append(goals, arg)
		}
	}
	return Make(file, goals, variables, func(name string) (string, bool) {
		content, ok := map[string]string{"db.mk": "reset:\n\tdropdb app\n", "self.mk": "include self.mk"}[name]
		return content, ok
	})
}

func runJust(file, args string) ([]Step, error) { return Just(file, strings.Fields(args), "sh bash") }

func check(t *testing.T, run func(file, args string) ([]Step, error), cases []testCase) {
	for _, c := range cases {
		steps, err := run(c.file, c.args)
		var shown []string
		for _, step := range steps {
			shown = append(shown, step.Target+": "+step.Script)
		}
		if got := strings.Join(shown, " | "); got != c.want || err != nil {
			t.Errorf("%q with %q:\n got %q (%v)\nwant %q", c.file, c.args, got, err, c.want)
		}
	}
}

func TestMake(t *testing.T) { check(t, runMake, makeCases) }

func TestJust(t *testing.T) { check(t, runJust, justCases) }

func TestLimits(t *testing.T) {
	var doubling, justDoubling string
	for i := range 60 {
		doubling += fmt.Sprintf("V%d = $(V%d)$(V%[2]d)\n", i, i+1)
		justDoubling += fmt.Sprintf("v%d := v%d + v%[2]d\n", i, i+1)
	}
	for _, file := range []string{doubling + "a:\n\t$(V0)", "include self.mk", "a: a.x\n%.x: %.x.x\n\tcc"} {
		if _, err := runMake(file, ""); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%.20q: got %v", file, err)
		}
	}
	for _, file := range []string{justDoubling + "a:\n {{v0}}", "a n='': (a n + 'x')"} {
		if _, err := runJust(file, ""); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%.20q: got %v", file, err)
		}
	}
}

func TestStepsBeforeALimitAreKeptWhole(t *testing.T) {
	want := []Step{{"b", "rm x"}}
	steps, err := runMake("a: b\n\trm /$(eval include self.mk)y\nb:\n\trm x\n", "")
	if !slices.Equal(steps, want) || !errors.Is(err, ErrTooLarge) {
		t.Errorf("make: got %q, %v", steps, err)
	}
	steps, err = runJust("a: b\n  rm /{{"+strings.Repeat("(", 2*maxDepth)+"}}y\nb:\n  rm x\n", "")
	if !slices.Equal(steps, want) || !errors.Is(err, ErrTooLarge) {
		t.Errorf("just: got %q, %v", steps, err)
	}
}

func TestBrokenFilesGiveWholeSteps(t *testing.T) {
	var pieces []string
	for _, c := range slices.Concat(makeCases, justCases) {
		pieces = append(pieces, strings.SplitAfter(c.file, " ")...)
	}
	pieces = append(pieces, strings.Split("(){}[]'\"`$@%:=,\t\n", "")...)
	sandbox.Property(t, 1000, func(t *rapid.T) {
		file := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 30).Draw(t, "file"), "")
		made, _ := runMake(file, "")
		ran, _ := runJust(file, "")
		for _, step := range slices.Concat(made, ran) {
			if step.Target == "" || step.Script == "" {
				t.Fatalf("%q gives the empty step %q", file, step)
			}
		}
	})
}
