package guard

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/git"
	"grapnel/internal/guard/rule"
	"grapnel/internal/plan/effect"
	"grapnel/internal/secret"
)

// folderRule keeps a secret from leaving the machine among other files.
var folderRule = Rule{Rule: rule.Rule{
	ID: "secret-folder", Under: "secret-commit", Verdict: rule.Ask,
	Reason: "Serves, deploys or sends to another machine a folder that holds a secret.",
	Safer:  "exclude the file, or take only the folder that is meant, as in `python3 -m http.server --directory docs`",
	Stops:  []string{"python3 -m http.server", "aws s3 sync . s3://shop-site", "tar cz . | ssh web1 tar xz -C /tmp"},
	Passes: []string{"python3 -m http.server --bind 127.0.0.1", "rsync -a --exclude .env ./ web1:/tmp/shop/"},
}, Costly: true, run: sendSecretFolder}

// How much of a folder is looked at.
const (
	mostEntries = 50_000  // by their names
	mostScanned = 4 << 20 // bytes, by their content
)

func sendSecretFolder(p *pass) {
	for e := range p.effects(effect.Read) {
		if !e.Sent || !e.Tree || !e.Local() || !fspath.IsDir(e.Path) || p.secrets.Is(e.Path) { // for secret-file
			continue
		}
		lead := "this would send a folder that holds a secret"
		switch {
		case e.Public:
			lead = "this would open to the network a folder that holds a secret"
		case e.Place.Remote:
			lead += " to " + e.Place.Name
		}
		for _, leak := range p.leaksUnder(e) {
			cause := e
			cause.Path, cause.Named = leak.File, leak.File // so that an exception can name the file
			d := diagnostic{lead: lead + ": ", target: leak.Place(p.show(leak.File)), tail: "."}
			d.subjects = []string{e.Place.Name + " " + leak.File}
			if e.Safer == "" {
				d.safer = "leave it out, or take only the folder that is meant"
			}
			p.report(cause, d)
		}
	}
}

// leaksUnder returns one secret of each file that leaves with a folder.
func (p *pass) leaksUnder(e effect.Effect) (leaks []secret.Leak) {
	const skipped text.Words = ".git node_modules .venv site-packages"
	ignore := strings.Join(e.Ignore, "\n")
	isLeftOut := func(file, suffix string) bool {
		rel, _ := fspath.Rel(e.Path, file)
		isListed := ignore != "" && git.Ignores(ignore, rel+suffix)
		return isListed || e.IgnoreFile != "" && git.IgnoredBy(e.IgnoreFile, e.Path, file)
	}
	entries, scanned := 0, int64(0)
	_ = filepath.WalkDir(e.Path, func(file string, entry fs.DirEntry, err error) error {
		file = filepath.ToSlash(file)
		entries++
		switch {
		case entries > mostEntries || p.ctx.Err() != nil:
			return fs.SkipAll
		case err != nil || file == e.Path:
			return nil
		case entry.IsDir() && (skipped.Has(entry.Name()) || isLeftOut(file, "/")):
			return fs.SkipDir
		case !entry.Type().IsRegular():
			return nil
		}
		var found []secret.Leak
		if info, err := entry.Info(); p.isSecretByName(file) {
			found = []secret.Leak{{File: file}}
		} else if err == nil && scanned+info.Size() <= mostScanned && mayHoldText(file) {
			scanned += info.Size()
			found = withoutBrowserKeys(p.masker().InFile(file))
		}
		if len(found) > 0 && !isLeftOut(file, "") {
			leaks = append(leaks, found[0])
		}
		return nil
	})
	return leaks
}

// isSecretByName reports whether a file is secret as a whole. A .pem file is as often a public certificate.
func (p *pass) isSecretByName(file string) bool {
	return path.Ext(file) != ".pem" && p.secrets.IsFile(file) && !p.secrets.IsOrdinaryEnv(file)
}

func mayHoldText(file string) bool {
	const media text.Words = ".png .jpg .jpeg .gif .webp .avif .ico .svg .woff .woff2 .ttf .mp3 .mp4 .pdf .zip .gz .wasm"
	return !media.Has(strings.ToLower(path.Ext(file)))
}

// withoutBrowserKeys drops Google's keys from the files of a web page, where they are meant to be.
func withoutBrowserKeys(leaks []secret.Leak) []secret.Leak {
	return slices.DeleteFunc(leaks, func(leak secret.Leak) bool {
		return leak.Name == "google-key" && text.Words(".html .js .mjs .map").Has(path.Ext(leak.File))
	})
}
