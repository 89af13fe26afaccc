package secret_test

import (
	"maps"
	"slices"
	"testing"

	"grapnel/internal/config"
	"grapnel/internal/sandbox"
	"grapnel/internal/secret"
	"grapnel/internal/text"
)

func files(box *sandbox.Box) secret.Files {
	return secret.Files{Workspace: box.Workspace(), Config: &config.Guard{SecretPaths: []string{"config/prod.yml"}, PublicPaths: []string{"testdata/**/*.pem"}}}
}

func TestFiles(t *testing.T) {
	box := sandbox.New(t).At("~/secrets/shop") // a folder above the project says nothing
	for want, names := range map[bool]text.Words{
		true:  ".env .ENV.Local a/.env.production.bak tls.key a.PEM app.jks secrets/db.json config/prod.yml ~/.ssh/work ~/.aws/credentials ~/.npmrc id_ed25519",
		false: ".env.example .env.sample env.go .environment.ts id_rsa.pub secrets/store.go secrets/README.md testdata/a/b.pem ~/.ssh/config keys.ts a.json",
	} {
		for name := range names.All() {
			if files(box).IsFile(box.Path(name)) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}

func TestMask(t *testing.T) {
	box := sandbox.New(t).With("GH_TOKEN=from-the-environment", "EDITOR=visual-editor-9000").Write(
		".env", "PORT=3000\nAPI_KEY=first-9f3b7c21\nLONGER=first-9f3b7c21-more\nSHARED=same-in-example-1\nNODE_ENV=development\nAPI_URL=https://api.example.com\n"+
			"DB=postgres://app:s3cr3t-pass@db/app\nQUOTE_KEY='a\"b\\c$HOME-xyz'\nPEM_KEY=\"line one of the secret\nline two of the secret\"\n",
		".env.example", "SHARED=same-in-example-1", "apps/web/.env.local", "WEB_SECRET=nested-value")
	m := secret.NewMasker(files(box), "")
	const public = "3000 same-in-example-1 development https://api.example.com visual-editor-9000"
	for in, want := range map[string]string{
		"x first-9f3b7c21 first-9f3b7c21-more": "x [grapnel:masked API_KEY] [grapnel:masked LONGER]",
		"from-the-environment nested-value":    "[grapnel:masked GH_TOKEN] [grapnel:masked WEB_SECRET]",
		"password s3cr3t-pass":                 "password [grapnel:masked DB]",
		`a"b\c$HOME-xyz`:                       "[grapnel:masked QUOTE_KEY]",
		"2: line two of the secret":            "2: [grapnel:masked PEM_KEY]",
		public:                                 public,
	} {
		if got := m.Mask(in); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := string(m.MaskJSON([]byte(`{"n":1e400,"a":["\"\u0066irst-9f3b7c21\\"]}`))); got != `{"n":1e400,"a":["\"[grapnel:masked API_KEY]\\"]}` {
		t.Errorf("got %s", got)
	}
	if got := m.MaskJSON([]byte(`{"stdout":"nothing secret here"}`)); got != nil {
		t.Errorf("got %s", got)
	}
}

func TestRedact(t *testing.T) {
	const prose = "Never log the token: always hash it. Use a bearer token, as in TOKEN=$VALUE."
	for in, want := range map[string]string{
		"DB_PASSWORD=hunter x":              "DB_PASSWORD=[redacted] x",
		`{"api_key": "abcdef"}`:             `{"api_key": "[redacted]"}`,
		"password: hunter22x":               "password: [redacted]",
		"-H 'Authorization: Bearer abcdef'": "-H 'Authorization: Bearer [redacted]'",
		"--token abcdef x":                  "--token [redacted] x",
		"mysql://root:pw@db":                "mysql://root:[redacted]@db",
		"use ghp_" + "0123456789abcdefghij": "use [redacted]",
		prose:                               prose,
	} {
		if got := new(secret.Masker).Redact(in); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDotenvAsUsersSaveIt(t *testing.T) {
	box := sandbox.New(t).Write(".env", text.BOM+"export A=one\r\n\r\n# note\r\nnot an assignment!\r\nB = \"two\" # why\r\nC=\r\n")
	env, err := secret.ReadDotenv(box.Path(".env"))
	if err != nil || !maps.Equal(env.Values, map[string]string{"A": "one", "B": "two", "C": ""}) || !slices.Equal(env.BadLines, []int{4}) {
		t.Errorf("got %+v, %v", env, err)
	}
}
