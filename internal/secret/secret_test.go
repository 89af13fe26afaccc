package secret_test

import (
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"grapnel/internal/base/text"
	"grapnel/internal/config"
	"grapnel/internal/sandbox"
	"grapnel/internal/secret"
)

func files(box *sandbox.Box) secret.Files {
	return secret.Files{Workspace: box.Workspace(), Config: &config.Guard{SecretPaths: []string{"config/prod.yml"}, PublicPaths: []string{"testdata/**/*.pem"}}}
}

func utf16(s string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
	return encoded
}

func TestFiles(t *testing.T) {
	box := sandbox.New(t).At("~/secrets/shop") // a folder above the project says nothing
	box.Write("prod.env", "DB_PASS=hunter2", ".dev.vars", "A_TOKEN=hunter2", "plain.env", "PORT=1", ".envrc", "use flake", "example.env", "DB_PASS=hunter2")
	for want, names := range map[bool]text.Words{
		true:  ".env .ENV.Local a/.env.production.bak tls.key a.PEM app.jks secrets/db.json config/prod.yml ~/.ssh/work ~/.aws/credentials ~/.cache/huggingface/token ~/.npmrc id_ed25519 prod.env .dev.vars",
		false: ".env.example .env.sample env.go .environment.ts id_rsa.pub secrets/store.go secrets/README.md testdata/a/b.pem ~/.ssh/config keys.ts a.json plain.env .envrc example.env absent.env",
	} {
		for name := range names.All() {
			if files(box).IsFile(box.Path(name)) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}

func TestNames(t *testing.T) {
	for want, names := range map[bool]text.Words{
		true:  "GH_TOKEN DB_PASS SECRET_KEY_BASE apiKey PGPASSWORD MYSQL_PWD API_KEY_2 SENTRY_DSN OLD_SECRET_KEY",
		false: "PWD OLDPWD KEY PATH TOKEN_FILE MAX_TOKENS CACHE_KEY NEXT_PUBLIC_API_KEY SSH_AUTH_SOCK nextPageToken GOOGLE_APPLICATION_CREDENTIALS",
	} {
		for name := range names.All() {
			if secret.IsName(name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}

func TestOrdinaryEnvFiles(t *testing.T) {
	box := sandbox.New(t)
	for content, want := range map[string]bool{
		"NODE_ENV=test\nPORT=4000\nAPI_URL=http://localhost:4000\n":         true,
		"JWT_SECRET=test-secret\nAPI_KEY=\nTOKEN=${CI_TOKEN}\n":             true,
		"DATABASE_URL=postgres://postgres:postgres@localhost:5432/shop\n":   true,
		"# Where the key is\nPRIVATE_KEY=./certs/a.pem\nREGION=eu-west-1\n": true,
		"":                                     true,
		"DB_PASSWORD=hunter2\n":                false,
		"PORT=1\n# API_KEY=old-9f3b7c21\n":     false,
		"DATABASE_URL=postgres://a:hunter@db":  false,
		"SESSION=4c1e9b7a03d85f62e7b0a94c\n":   false,
		"PORT=1\nwho knows what this line is?": false,
		"P\x00O\x00":                           false,
	} {
		if files(box.Write(".env.test", content)).IsOrdinaryEnv(box.Path(".env.test")) != want {
			t.Errorf("%q: want %v", content, want)
		}
	}
}

// Each case has a file, and output that shows a value from it. «» marks what must be masked.
func TestKnownValues(t *testing.T) {
	const v = "9f3b7c21d84e46a0"
	for _, c := range [][3]string{
		{".env", "API_KEY=" + v + "\nLONGER=" + v + "-more", "«" + v + "» «" + v + "-more»"},
		{".env", "API_KEY=new\n#  API_KEY=" + v, "old «" + v + "»"},
		{".env", "API_KEY=" + v + "\nAPI_KEY=new", "first «" + v + "»"},
		{".env", "NAME=\"open\nAPI_KEY=" + v + "\nOTHER=x\"\n", "«" + v + "»"},
		{".env", "NAME=\"open\nAPI_KEY=\"" + v + "\"\n", "«" + v + "»"},
		{".env", "declare -x API_KEY=\"" + v + "\"", "«" + v + "»"},
		{".env", "API_KEY=" + v + "#note", "«" + v + "»"},
		{".env", "# the old token: " + v, "«" + v + "»"},
		{".env", `SETTINGS={"user": "me", "password": "` + v + `"}`, "me «" + v + "»"},
		{".env", utf16("API_KEY=" + v + "\r\n"), "«" + v + "»"},
		{".env", utf16("API_KEY=" + v + "\r\n"), "A\x00=\x00«" + utf16(v)[2:] + "»\r\x00"},
		{".env", "API_KEY=" + v + "\n" + utf16("B_KEY=second-9f3b7c21\r\n")[2:], "«" + v + "» «second-9f3b7c21»"},
		{".env", text.BOM + "API_KEY=" + v + "\n" + utf16("B_KEY=second-9f3b7c21\r\n"), "«" + v + "» «second-9f3b7c21»"},
		{".env", utf16("API_KEY="+v+"\r\n") + "B_KEY=second-9f3b7c21\n", "«" + v + "» «second-9f3b7c21»"},
		{".env", utf16("DB_PASS=пароль-от-базы\r\n"), "is «пароль-от-базы»"},
		{".env", "DB_PASS=p\xe4ssw\xf6rd-x7", "«p\xe4ssw\xf6rd-x7» «pässwörd-x7» «p\ufffdssw\ufffdrd-x7» password-x7"},
		{".env", "DB_PASS=pässwörd-x7", "«pässwörd-x7» «pÃ¤sswÃ¶rd-x7»"},
		{".env", "DB_PASS=\xef\xe0\xf0\xee\xeb\xfc12", "is «" + strings.Repeat("\ufffd", 6) + "12», né12"},
		{".env", "DB_PASS=하나 둘 셋 넷 다섯", "«하나 둘 셋 넷 다섯», 이 문장은 비밀이 전혀 아닙니다"},
		{"~/.pgpass", "db:5432:shop:app:caf\xe9-au-lait", "«café-au-lait»"},
		{".env", "PEM_KEY=\"line one of the secret\nline two of the secret\"", "2: «line two of the secret» «line one of the secret\\nline two of the secret»"},
		{".env", `DB_PASS='Zq8"k\w/<é$x'`, `«Zq8\"k\\w\/\u003c\u00e9$x» «Zq8%22k%5cw/%3C%C3%A9%24x» «Zq8\"k\\w/<é\$x» 100%`},
		{".env", "DB_PASS=correct horse battery", "p=«correct+horse+battery» «correct%20horse%20battery»"},
		{".env", "API_KEY=" + v, "data: «" + base64.StdEncoding.EncodeToString([]byte(v)) + "»"},
		{".env", "DB=postgres://app:s3cr3t%40pass@db/app", "as «s3cr3t@pass» to postgres://app:«s3cr3t%40pass»@db/app"},
		{".env", "DB_PASS=hunter", "DB_PASS=«hunter», a hunter, DB_PASS=hunters"},
		{".env", "PORT=3000\nNODE_ENV=development\nURL=https://api.example.com\nAPP=shop-frontend\nAPI_KEY=your-api-key-here\nIMAGE=postgres16", "3000 development https://api.example.com shop-frontend your-api-key-here postgres16"},
		{".env.example", "API_KEY=" + v, v},
		{"new/deep/down/.env.local", "API_KEY=" + v, "«" + v + "»"},
		{"deploy/prod.env", "API_KEY=" + v, "«" + v + "»"},
		{".dev.vars", "API_KEY=" + v, "«" + v + "»"},
		{".devcontainer/devcontainer.env", "API_KEY=" + v, "«" + v + "»"},
		{"secrets/db.txt", v + "\n", "«" + v + "»"},
		{"~/.aws/credentials", "[default]\nregion = eu-central-1\naws_secret_access_key = " + v, "«" + v + "» eu-central-1"},
		{"~/.netrc", "machine example.com login someone password correct-horse", "someone «correct-horse»"},
		{"~/.pgpass", "db.example.com:5432:shop:app:correct-horse", "db.example.com «correct-horse»"},
		{"~/.git-credentials", "https://me:" + v + "@example.com", "«" + v + "»"},
		{"~/.npmrc", "//example.com/:_authToken=" + v, "«" + v + "»"},
		{"~/.config/gh/hosts.yml", "example.com:\n  user: somebody-long\n  oauth_token: " + v, "somebody-long «" + v + "»"},
		{"~/.vault-token", v, "«" + v + "»"},
		{"~/.config/hub", "github.com:\n- user: somebody-long\n  oauth_token: " + v + "\n  protocol: https", "somebody-long https «" + v + "»"},
		{"~/.local/share/gem/credentials", "---\n:rubygems_api_key: " + v, "--- «" + v + "»"},
		{"~/.m2/settings-security.xml", "<settingsSecurity>\n</settingsSecurity>", "<settingsSecurity> </settingsSecurity>"},
	} {
		box := sandbox.New(t)
		secret.Survey(context.Background(), box.Workspace()) // the file appears during the session
		m := secret.NewMasker(files(box.Write(c[0], c[1])), "")
		got := strings.NewReplacer("«", "", "»", "").Replace(c[2])
		for _, f := range slices.Backward(m.Find(got)) {
			got = got[:f.Start] + "«" + got[f.Start:f.End] + "»" + got[f.End:]
		}
		if got != c[2] {
			t.Errorf("%s with %q:\n got %s\nwant %s", c[0], c[1], got, c[2])
		}
	}
}

func TestMarkers(t *testing.T) {
	box := sandbox.New(t).With("GH_TOKEN=from-the-environment", "EDITOR=visual-editor-9000").Write(
		".env", "API_KEY=first-9f3b7c21\nSHARED_KEY=same-in-both-1", ".env.example", "SHARED_KEY=same-in-both-1")
	m := secret.NewMasker(files(box), "")
	const input = "first-9f3b7c21 from-the-environment visual-editor-9000 same-in-both-1 db_pass=Zq8kw2Lp09x --token hunter"
	const known = "[grapnel:masked API_KEY] [grapnel:masked GH_TOKEN] visual-editor-9000 same-in-both-1 "
	if got := m.Mask(input); got != known+"db_pass=[grapnel:masked db_pass] --token hunter" {
		t.Errorf("masked: %s", got)
	}
	if got := m.Redact(input); got != known+"db_pass=[redacted] --token [redacted]" {
		t.Errorf("redacted: %s", got)
	}
	if got := m.Excerpt("a\n first-\x1b[1m9f3b7c21 and more", 16); got != "a [grapnel:mask…" {
		t.Errorf("excerpt: %s", got)
	}
	if got := secret.MarkedNames(m.Mask(input+input) + secret.MarkerPrefix + "…]"); !slices.Equal(got, []string{"API_KEY", "GH_TOKEN", "db_pass"}) {
		t.Errorf("names: %q", got)
	}
}

func TestMaskJSON(t *testing.T) {
	m := secret.NewMasker(files(sandbox.New(t).Write(".env", "API_KEY=first9f3b7c21")), "")
	image := `{"base64":"` + strings.Repeat("Zm9v", 300) + `first9f3b7c21"}`
	for input, want := range map[string]string{
		`{"n":1e400,"a":["\"\u0066irst9f3b7c21\\"]}`:       `{"n":1e400,"a":["\"[grapnel:masked API_KEY]\\"]}`,
		`{"password" : "Zq8kw2Lp09x", "id":"Zq8kw2Lp09x"}`: `{"password" : "[grapnel:masked password]", "id":"Zq8kw2Lp09x"}`,
		`["password","Zq8kw2Lp09x"]`:                       "",
		`{"stdout":"nothing secret here","stderr":""}`:     "",
		image: "",
	} {
		if got := string(m.MaskJSON([]byte(input))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDotenvAsUsersSaveIt(t *testing.T) {
	const source = "export A=one\r\n\r\n# note\r\nnot an assignment!\r\nB = \"two\" # why\r\nC=\r\n#D=4\r\nE='x\r\nF=y'\r\n"
	box := sandbox.New(t)
	for _, saved := range []string{source, text.BOM + source, utf16(source), utf16(source)[2:], source[:14] + utf16(source[14:])[2:]} {
		env, err := secret.ReadDotenv(box.Write(".env", saved).Path(".env"))
		if err != nil || !maps.Equal(env.Values, map[string]string{"A": "one", "B": "two", "C": "", "E": "x\nF=y"}) || !slices.Equal(env.BadLines, []int{4}) {
			t.Errorf("got %+v, %v", env, err)
		}
	}
	box.Write(".env", strings.Repeat("#", 2<<20))
	sandbox.Contains(t, strings.Join(secret.NewMasker(files(box), "").Unread(), ""), "the values in .env are not masked")
}

func TestMaskOutput(t *testing.T) {
	sandbox.NeedUnix(t, "truncation of a stream that appends")
	box := sandbox.New(t).Populate()
	const marker = "[grapnel:masked API_KEY]"
	for _, mode := range []int{os.O_WRONLY, os.O_WRONLY | os.O_APPEND} {
		for between, want := range map[string]string{
			"\xff":                      "a " + marker + "\xff" + marker + " z",
			strings.Repeat(" ", 33<<20): "a " + marker + " [Grapnel left out the middle of this output, which is too large to mask.] " + marker + " z",
		} {
			stream, err := os.OpenFile(box.Write("out", "").Path("out"), mode, 0)
			box.Must(err)
			_, err = stream.WriteString("a " + sandbox.Secret + between + sandbox.Secret + " z")
			box.Must(errors.Join(err, secret.NewMasker(files(box), "").MaskOutput(box.Path("out"), stream), stream.Close()))
			if got := strings.Join(strings.Fields(box.Read("out")), " "); got != want {
				t.Errorf("got %.200q", got)
			}
		}
	}
}

func TestTypedSecretIsExempt(t *testing.T) {
	m := secret.NewMasker(files(sandbox.New(t).Write(".env", "A_KEY=first9f3b7c21\nB_KEY=second9f3b7c21")), "")
	m.Exempt("/deploy first9f3b7c21")
	if got := m.Mask("first9f3b7c21 second9f3b7c21"); got != "first9f3b7c21 [grapnel:masked B_KEY]" {
		t.Errorf("got %s", got)
	}
}

func TestCredentialsAreFoundInACrowdedHome(t *testing.T) {
	box := sandbox.New(t).Write("~/.vault-token", "first9f3b7c21", "~/.aws/credentials", "aws_secret_access_key = second9f3b7c21")
	for i := range 300 {
		box.Write("~/note"+strconv.Itoa(i), "")
	}
	sandbox.Contains(t, secret.NewMasker(files(box), "").Mask("first9f3b7c21 second9f3b7c21"), "!9f3b7c21")
}
