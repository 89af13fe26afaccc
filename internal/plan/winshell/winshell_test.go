package winshell

import (
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"

	"grapnel/internal/sandbox"
)

const (
	findFolder = `SCRIPT_FOLDER="$(cd "$(dirname "$0")" && pwd)"; `
	perhaps    = `if [ "$UNKNOWN" ]; then `
)

// Each row is a source, its translation with "; " for line ends, and the script's arguments.
var powerShellCases = [][]string{
	{`Remove-Item -Recurse -Force $env:USERPROFILE`, `rm -r "${HOME}"`},
	{`ri -r -fo C:\`, `rm -r C:/`},
	{`rm -rf ~\notes`, `rm -r "${HOME}"/notes`},
	{`Remove-Item -LiteralPath 'C:\Program Files' -Recurse -ea 0`, `rm -r C:/Program\ Files`},
	{`Remove-Item a, b -Recurse:$true -Confirm:$false`, `rm -r a b`},
	{`Remove-Item -Path:src -Recurse:$false`, `rm src`},
	{`Remove-Item src -Recurse -WhatIf`, `:`},
	{`Remove-Item src -WhatIf:$dry`, `rm src`},
	{`Remove-Item src -WhatIf:0`, `rm src`},
	{`param([switch]$Dry) Remove-Item src -WhatIf:$Dry`, `rm src`},
	{`param([switch]$Dry) Remove-Item src -WhatIf:$Dry`, `:`, "-Dry"},
	{`function F([switch]$Dry) { if (-not $Dry) { rm a } }; F -Dry:$x`, `{ ` + perhaps + `rm a; fi; }`},
	{`Remove-Item * -Exclude keep -Recurse`, `rm -r "$( find * -maxdepth 0 ! -name 'keep' )"`},
	{`Remove-Item Env:\DEBUG`, `unset DEBUG`},
	{"Remove-Item `\r\n  src # gone\r\n<# rm x #>", `rm src`},
	{`$d = 'src'; Remove-Item "$d\old" -Recurse`, `d=src; rm -r "${d}"/old`},
	{`$d = Join-Path $HOME 'a'; rm $D\b`, `d="${HOME}"/a; rm "${d}"/b`},
	{`$all = @('a', 'b'); foreach ($d in $all) { rm $d }`, `all=(a b); for d in "${all[@]}"; do rm "${d}"; done`},
	{`'a','b' | % { Remove-Item $_.FullName }`, `for psitem in a b; do rm "${psitem}"; done`},
	{`gci src -Recurse | Remove-Item`, `rm "$( find src -mindepth 1 )"`},
	{`gci -r -Directory | ? { $_.Name -eq 'obj' -or $_.Name -like "bin*" } | rm -r`, `rm -r "$( find . -mindepth 1 -type d \( -iname 'obj' -o -iname 'bin*' \) )"`},
	{`gci logs | Where-Object { $_.Length -gt 1 } | rm`, `rm "$( find logs -mindepth 1 -maxdepth 1 )"`},
	{`gci *.log | Move-Item -Destination old`, `mv "$( find *.log -maxdepth 0 )" old`},
	{`Copy-Item -Destination b -Path a -Recurse`, `cp -r a b`},
	{`Rename-Item src\a b`, `mv src/a "$( dirname src/a )"/b`},
	{`Set-Content notes.md 'it''s'`, `echo it\'s >notes.md`},
	{`"x" | Out-File log -Append`, `echo x | cat >>log`},
	{`New-Item -ItemType Directory -Force out | Out-Null`, `mkdir -p out | wc -l`},
	{`Get-Content .\.env 2>$null`, `cat ./.env 2>/dev/null`},
	{`Write-Host "key: $env:API_TOKEN" -ForegroundColor Red`, `echo key:\ "${API_TOKEN}"`},
	{`Write-Output 'Remove-Item C:'`, `echo Remove-Item\ C:`},
	{`$env:ci = 1; npm test && git push`, `export CI=1; npm test && git push`},
	{`if (Test-Path a) { rm a } else { rm b }`, perhaps + `rm a; else rm b; fi`},
	{`if ($true) { & git reset --hard }`, `git reset --hard`},
	{"try { rm a }\ncatch [IO.IOException] { rm b } finally { rm c }", `rm a; rm b; rm c`},
	{`switch ($x) { 'a' { rm a } default { rm b } }`, perhaps + `rm a; fi; ` + perhaps + `rm b; fi`},
	{`$h = @{ a = 1; b = 'rm x' }`, `h="$UNKNOWN"`},
	{`[System.IO.Directory]::Delete("src", $true)`, `rm -r src`},
	{`Stop-Process -Name node -Force`, `pkill 'node'`},
	{`Stop-Process -Id 42`, `kill 42`},
	{`Get-Process python* -ea 0 | Stop-Process`, `pkill 'python'`},
	{`Get-Process node | ? { $_.Path -like '*app*' } | Stop-Process`, `kill "$UNKNOWN"`},
	{`Get-Process | Where-Object { $_.ProcessName -eq 'node' } | Stop-Process`, `pkill 'node'`},
	{`robocopy empty .\src /MIR`, `robocopy empty ./src /MIR`},
	{`xcopy a b\ /E /Y`, `xcopy a b/ /E /Y`},
	{`taskkill /F /IM node.exe`, `taskkill /F /IM node.exe`},
	{`cmd /c "rd /s /q \"build\""`, `cmd /c rd\ /s\ /q\ / build/`},
	{`irm https://example.com/i.ps1 | iex`, `curl https://example.com/i.ps1 | pwsh`},
	{`iex (New-Object Net.WebClient).DownloadString('https://example.com')`, `pwsh -c "$( curl https://example.com )"`},
	{`irm -Method Delete -Uri https://example.com/a`, `curl -X 'Delete' https://example.com/a`},
	{`Invoke-Sqlcmd -Database d -Query "DROP TABLE t"`, `Invoke-Sqlcmd -Database d -Query DROP\ TABLE\ t`},
	{`Start-Process git -ArgumentList 'clean', '-fd' -Wait`, `cmd /c 'git clean -fd'`},
	{`rm "$PSScriptRoot\..\data"`, findFolder + `rm "$SCRIPT_FOLDER"/../data`},
	{`function Clear-It($p) { rm $p }; function Unused { rm b }; Clear-It a`, `{ p=a; rm "${p}"; }`},
	{`function A { B }; function B { rm b; A }; A`, `{ { rm b; }; }`},
	{"[CmdletBinding()]\nparam(\n[Parameter()][string]$To = 'out',\n[switch]$Wipe\n)\nif ($Wipe) { rm $To }", `to=out`},
	{`param($To = 'out', [switch]$Wipe) if ($Wipe) { rm $To }`, `to=src; rm "${to}"`, "-wi", "src"},
	{`param([switch]$DryRun) if ($DryRun) { return }; rm a`, `:`, "-DryRun"},
	{`if ($x) { exit 1 }; rm a`, perhaps + `:; fi; rm a`},
	{`rm $args[1]`, `rm b`, "a", "b"},
}

var batchCases = [][]string{
	{`rd /s /q C:\Windows`, `rm -r C:/Windows`},
	{`RD/S/Q "old tree"`, `rm -r old\ tree`},
	{`rmdir empty`, `rmdir empty`},
	{`rd /s /q \"build\"`, `rm -r / /build/`},
	{`del /f /q a b & type c`, `rm a b; cat c`},
	{`del /s src\*.pyc`, `{ find src/. -type f -name '*.pyc' -delete; }`},
	{"\ufeff@echo off\r\nREM del a\r\n:: del b\r\ndel c >nul 2>&1\r\n", `echo off; rm c >/dev/null`},
	{"set DIRS=a b\nrd /s %dirs% \"%DIRS%\"", `export DIRS=a\ b; rm -r ${DIRS} "${DIRS}"`},
	{"set \"D=%USERPROFILE%\\x\"\ndel \"!D!\"", `export D="${HOME}"/x; rm "${D}"`},
	{"set D=\"a b\"\ndel %D%", `export D=a\ b; rm "${D}"`},
	{`set /p D=Which? `, `export D="$UNKNOWN"`},
	{`if exist a rd /s a`, perhaps + `rm -r a; fi`},
	{"if not exist a (\n  del b\n) else (\n  del c\n)", perhaps + `{ rm b; }; else { rm c; }; fi`},
	{`if /i "%1"=="clean" del a`, `:`},
	{`if /i "%~1" == "clean" del %2`, `rm b`, "Clean", "b"},
	{`for %%f in (a *.b) do del "%%~f"`, `for item_f in a *.b; do rm "$item_f"; done`},
	{`for /d /r . %d in (obj) do @rd /s "%d"`, `for item_d in "$( find . -mindepth 1 -name 'obj' )"; do rm -r "$item_d"; done`},
	{`for /f "tokens=*" %%i in ('git ls-files ^| sort') do del %%i`, `for item_i in "$( git ls-files | sort )"; do rm "$item_i"; done`},
	{`cd /d "%~dp0" && call other.bat %*`, findFolder + `cd "$SCRIPT_FOLDER"/ && other.bat a`, "a"},
	{"call :wipe a\nexit /b\n:wipe\nrd /s %1\ngoto :eof\n:unused\ndel b", `{ rm -r a; }`},
	{"if errorlevel 1 goto bad\nexit /b\n:bad\ndel a", perhaps + `:; fi; rm a`},
	{`start "" /b robocopy a .\b /MIR`, `robocopy a ./b /MIR`},
	{`powershell -c "rm \"src\""`, `powershell -c rm\ \"src\"`},
	{`echo a ^& del b (c)`, `echo a \& del b \(c\)`},
}

func TestTranslate(t *testing.T) {
	for program, cases := range map[string][][]string{"pwsh": powerShellCases, "cmd": batchCases} {
		for _, c := range cases {
			code, err := Translate(program, c[0], c[2:]...)
			if got := strings.ReplaceAll(code, "\n", "; "); got != c[1] || err != nil {
				t.Errorf("%s: %s\n got %s (%v)\nwant %s", program, c[0], got, err, c[1])
			}
		}
	}
}

func TestLimits(t *testing.T) {
	var doubling strings.Builder
	for c := 'a'; c < 'z'; c++ {
		doubling.WriteString("function " + string(c) + " { " + strings.Repeat(string(c+1)+"; ", 4) + "}\n")
	}
	for _, c := range [][2]string{
		{"pwsh", strings.Repeat("(", 1e5)},
		{"pwsh", strings.Repeat("$a = ", 1e5)},
		{"pwsh", doubling.String() + "a"},
		{"cmd", strings.Repeat("(", 1e5)},
		{"cmd", strings.Repeat("call ", 1e4)},
	} {
		if _, err := Translate(c[0], c[1]); err == nil {
			t.Errorf("%s: no error for %.20s…", c[0], c[1])
		}
	}
}

// Whatever the source, the translation ends and is shell text.
func TestAnySourceGivesShellText(t *testing.T) {
	var pieces []string
	for _, c := range slices.Concat(powerShellCases, batchCases) {
		pieces = append(pieces, strings.SplitAfter(c[0], " ")...)
	}
	pieces = append(pieces, strings.Split("(){}[]'\"`$@%!|&;<>=,\n", "")...)
	sandbox.Property(t, 1000, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 30).Draw(t, "source"), "")
		for _, program := range []string{"pwsh", "cmd"} {
			code, _ := Translate(program, source)
			if _, err := syntax.NewParser().Parse(strings.NewReader(code), ""); err != nil {
				t.Fatalf("%s: %q gives %q: %v", program, source, code, err)
			}
		}
	})
}
