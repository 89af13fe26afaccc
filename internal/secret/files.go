// Package secret knows which files, variables and values are secret, and hides them in text.
package secret

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"grapnel/internal/config"
	"grapnel/internal/fspath"
	"grapnel/internal/rule"
	"grapnel/internal/text"
	"grapnel/internal/workspace"
)

const (
	secretNames text.Words = `.netrc _netrc .pgpass .pypirc .git-credentials .htpasswd .my.cnf .vault-token .s3cfg .boto .dockercfg
		credentials.tfrc.json .terraformrc application_default_credentials.json .credentials.json credentials.json
		service-account.json service_account.json serviceaccountkey.json client_secret.json`
	secretExtensions text.Words = ".pem .key .p12 .pfx .p8 .ppk .jks .keystore .kdbx .keychain .keychain-db"
	// The credential files of common tools, by the end of their path.
	secretEndings text.Words = `/.aws/credentials /.docker/config.json /.kube/config /.config/gh/hosts.yml /.config/hub
		/.config/glab-cli/config.yml /.config/containers/auth.json /.config/pypoetry/auth.toml /.config/rclone/rclone.conf
		/.config/doctl/config.yaml /.cargo/credentials /.cargo/credentials.toml /.gem/credentials /.composer/auth.json
		/.config/composer/auth.json /.codex/auth.json /.pulumi/credentials.json /.fly/config.yml /.m2/settings-security.xml
		/.config/helm/registry/config.json /.config/sops/age/keys.txt /.local/share/gem/credentials
		/etc/shadow /etc/gshadow /etc/kubernetes/admin.conf /etc/rancher/k3s/k3s.yaml`
	// Folders in which every file is a credential, but for the names in harmless.
	secretFolders text.Words = "/.ssh/ /.gnupg/ /.aws/sso/ /.aws/cli/ /.config/gcloud/ /.azure/ /.password-store/ /.local/share/keyrings/ /library/keychains/"
	harmless      text.Words = "config known_hosts known_hosts.old authorized_keys allowed_signers gpg.conf gpg-agent.conf config_default active_config"

	templateParts text.Words = "example examples sample template tmpl tpl dist defaults schema"
	publicParts   text.Words = "pub public pubkey cacert"
	codeAndDocs   text.Words = `.go .py .pyi .js .jsx .mjs .cjs .ts .tsx .rs .rb .java .kt .scala .cs .c .h .cc .cpp .hpp .php .swift .ex .exs
		.sh .tf .nix .lua .dart .vue .svelte .css .html .proto .md .mdx .rst .adoc .gitkeep .gitignore`
)

// Files tells secret files from others.
type Files struct {
	Workspace *workspace.Workspace
	Config    *config.Guard
}

// IsEnvFile reports whether a file is named as dotenv files and their templates are.
func IsEnvFile(file string) bool {
	name := strings.ToLower(path.Base(file))
	rest, ok := strings.CutPrefix(name, ".env")
	return ok && (rest == "" || strings.ContainsAny(rest[:1], ".-_*~")) && !codeAndDocs.Has(path.Ext(name))
}

// IsTemplate reports whether a file's name says that it holds examples.
func IsTemplate(file string) bool { return templateParts.HasAny(text.Parts(path.Base(file))) }

// Is reports whether a path names a secret file, or a folder that is kept for secrets and holds one.
func (f Files) Is(p string) bool {
	if !fspath.IsDir(p) {
		return f.IsFile(p)
	}
	lower := strings.ToLower(p)
	if !f.IsFile(p+"/x") && !slices.ContainsFunc(strings.Fields(string(secretEndings)), func(ending string) bool {
		return path.Dir(ending) != "/etc" && strings.HasSuffix(lower, path.Dir(ending))
	}) {
		return false
	}
	found := false
	_ = filepath.WalkDir(p, func(file string, entry fs.DirEntry, err error) error {
		if found = err == nil && !entry.IsDir() && f.IsFile(filepath.ToSlash(file)); found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// IsFile reports whether a file is secret, going by its path without case.
func (f Files) IsFile(p string) bool {
	ws := f.Workspace
	switch {
	case fspath.Within(string(ws.State), p):
		return strings.Contains(p, "/blobs/") // a snapshot may hold any secret
	case rule.MatchAny(ws, f.Config.PublicPaths, p):
		return false
	case rule.MatchAny(ws, f.Config.SecretPaths, p):
		return true
	case strings.EqualFold(path.Base(p), ".npmrc"): // most hold only settings
		content, _ := fspath.Read(p, 1<<20)
		return fspath.Dir(p) == ws.Home || strings.Contains(string(content), "_auth") && !strings.Contains(string(content), "${")
	}
	// The folders above the project say nothing about the files in it.
	if rel, ok := fspath.Rel(ws.Project, p); ok {
		p = "/" + rel
	}
	return hasSecretPath(strings.ToLower(p))
}

func hasSecretPath(p string) bool {
	name := path.Base(p)
	if ext := path.Ext(name); ext == ".bak" || ext == ".backup" || ext == ".old" {
		name = strings.TrimSuffix(name, ext)
	}
	ext := path.Ext(name)
	if IsTemplate(name) || ext == ".pub" || strings.Contains(p, "/node_modules/") || strings.Contains(p, "/site-packages/") {
		return false
	}
	if IsEnvFile(name) || secretNames.Has(name) || secretExtensions.Has(ext) && !publicParts.HasAny(text.Parts(name)) {
		return true
	}
	if codeAndDocs.Has(ext) {
		return false
	}
	if kind := text.Parts(name); len(kind) > 1 && (kind[0] == "id" && text.Words("rsa dsa ecdsa ed25519").Has(kind[1]) ||
		strings.HasPrefix(name, "ssh_host_") && strings.HasSuffix(name, "_key")) {
		return true
	}
	for ending := range secretEndings.All() {
		if strings.HasSuffix(p, ending) {
			return true
		}
	}
	for folder := range secretFolders.All() {
		if strings.Contains(p+"/", folder) {
			return !harmless.Has(name)
		}
	}
	return strings.Contains(p, "/secrets/") || strings.Contains(p, "/.secrets/")
}

// IsName reports whether a variable's name says that its value is secret.
func IsName(name string) bool {
	const (
		secretParts text.Words = "secret token password passwd passphrase credentials apikey accesskey secretkey privatekey authtoken pgpassword"
		secretLast  text.Words = "key pass pwd pat dsn auth salt" // only after another word
		about       text.Words = "file path dir url uri endpoint name type count limit length size ttl expiry timeout header enabled arn id prefix"
		notSecret   text.Words = "publishable cache sort primary foreign partition ssh old"
	)
	parts := text.Parts(name)
	if len(parts) == 0 || about.Has(parts[len(parts)-1]) || name == "GOOGLE_APPLICATION_CREDENTIALS" || slices.Contains(parts, "public") {
		return false
	}
	return secretParts.HasAny(parts) ||
		len(parts) > 1 && secretLast.Has(parts[len(parts)-1]) && !notSecret.Has(parts[len(parts)-2])
}
