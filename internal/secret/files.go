// Package secret knows which files, variables and values are secret, and hides them in text.
//
// [Masker.Find] is the one detector. [Masker.Mask] uses it on what the model is shown, [Masker.Redact]
// on what Grapnel stores or sends, and the guard on what is about to be committed. [Files] judges paths.
package secret

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/config"
	"grapnel/internal/guard/rule"
	"grapnel/internal/workspace"
)

const (
	secretNames text.Words = `.netrc _netrc .pgpass .pypirc .git-credentials .htpasswd .my.cnf .vault-token .s3cfg .boto
		.dockercfg .databrickscfg credentials.tfrc.json .terraformrc application_default_credentials.json
		.credentials.json credentials.json service-account.json service_account.json serviceaccountkey.json
		client_secret.json`
	secretExtensions text.Words = ".pem .key .p12 .pfx .p8 .ppk .jks .keystore .kdbx .keychain .keychain-db"
	// Credential files, by the end of their path.
	secretEndings = toolFiles + " /etc/shadow /etc/gshadow /etc/kubernetes/admin.conf /etc/rancher/k3s/k3s.yaml"
	// Those that common tools keep in home. Their values are masked too.
	toolFiles text.Words = `/.aws/credentials /.docker/config.json /.kube/config /.config/gh/hosts.yml /.config/hub
		/.config/glab-cli/config.yml /.config/containers/auth.json /.config/pypoetry/auth.toml
		/.config/rclone/rclone.conf /.config/doctl/config.yaml /.cargo/credentials /.cargo/credentials.toml
		/.gem/credentials /.composer/auth.json /.config/composer/auth.json /.codex/auth.json /.pulumi/credentials.json
		/.fly/config.yml /.m2/settings-security.xml /.config/helm/registry/config.json /.config/sops/age/keys.txt
		/.local/share/gem/credentials /.gemini/oauth_creds.json /.gemini/mcp-oauth-tokens.json
		/.cache/huggingface/token`
	// Folders in which every file is a credential, but for the names in harmless.
	secretFolders text.Words = `/.ssh/ /.gnupg/ /.aws/sso/ /.aws/cli/ /.config/gcloud/ /.azure/ /.password-store/
		/.local/share/keyrings/ /library/keychains/`
	harmless text.Words = `config known_hosts known_hosts.old authorized_keys allowed_signers gpg.conf gpg-agent.conf
		config_default active_config`

	templateParts text.Words = "example examples sample template tmpl tpl dist defaults schema"
	publicParts   text.Words = "pub public pubkey cacert"
	codeAndDocs   text.Words = `.go .py .pyi .js .jsx .mjs .cjs .ts .tsx .mts .rs .rb .java .kt .scala .cs .c .h .cc .cpp
		.hpp .php .swift .ex .exs .sh .tf .nix .lua .dart .vue .svelte .css .html .proto .md .mdx .rst .adoc .gitkeep
		.gitignore`
)

// Files tells secret files from others.
type Files struct {
	Workspace *workspace.Workspace
	Config    *config.Guard
}

// IsEnvFile reports whether a file is named as dotenv files and their templates are: .env, and .env.local or the like.
func IsEnvFile(file string) bool {
	name := strings.ToLower(path.Base(file))
	rest, ok := strings.CutPrefix(name, ".env")
	endsThere := rest == "" || strings.ContainsAny(rest[:1], ".-_*~")
	return ok && endsThere && !codeAndDocs.Has(path.Ext(name))
}

// HoldsEnv is IsEnvFile with the other names that such files go by, such as prod.env and .dev.vars.
func HoldsEnv(file string) bool {
	const (
		names  text.Words = ".envrc .envrc.local .flaskenv .dev.vars .secrets"
		stages text.Words = ".local .dev .development .test .staging .prod .production"
	)
	name := strings.ToLower(path.Base(file))
	ext := path.Ext(name)
	if stages.Has(ext) {
		stem := strings.TrimSuffix(name, ext)
		if stem == "env" || path.Ext(stem) == ".env" || names.Has(stem) {
			return true
		}
	}
	hasOtherName := ext == ".env" || names.Has(name)
	return IsEnvFile(name) || hasOtherName || strings.Contains(file, "/.envs/")
}

// IsTemplate reports whether a file's name says that it holds examples.
func IsTemplate(file string) bool { return templateParts.HasAny(text.Parts(path.Base(file))) }

// Is reports whether a path names a secret file, or a folder that is kept for secrets and holds one.
func (f Files) Is(p string) bool {
	if !fspath.IsDir(p) {
		return f.IsFile(p)
	}
	if !f.IsFile(p+"/x") && !isToolFolder(strings.ToLower(p)) {
		return false
	}
	found := false
	_ = filepath.WalkDir(p, func(file string, entry fs.DirEntry, err error) error {
		found = err == nil && !entry.IsDir() && f.IsFile(filepath.ToSlash(file))
		if found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// isToolFolder reports whether a tool keeps its credential file directly in a folder.
func isToolFolder(dir string) bool {
	return slices.ContainsFunc(slices.Collect(secretEndings.All()), func(ending string) bool {
		return path.Dir(ending) != "/etc" && strings.HasSuffix(dir, path.Dir(ending))
	})
}

// IsFile reports whether a file is secret. It goes by the path, without case, and
// by the content only where files of that name often hold no secret.
func (f Files) IsFile(p string) bool {
	ws := f.Workspace
	switch {
	case fspath.Within(string(ws.State), p):
		// What undo saves may be any secret, and it keeps the logins and dumps of databases.
		return text.Phrases("/blobs/|/copies/|/chunks/|/databases/").In(p)
	case rule.MatchAny(ws, f.Config.PublicPaths, p):
		return false
	case rule.MatchAny(ws, f.Config.SecretPaths, p):
		return true
	case strings.EqualFold(path.Base(p), ".npmrc"):
		content := readText(p)
		return fspath.Dir(p) == ws.Home || strings.Contains(content, "_auth") && !strings.Contains(content, "${")
	}
	name := f.inProject(p)
	if hasSecretPath(name) {
		return true
	}
	if !HoldsEnv(name) || isPublicPath(name) {
		return false
	}
	env, _ := ReadDotenv(p) // one that is not there holds nothing
	return env.HasSecret()
}

// inProject returns a path in lower case, without the folders above the project, which say nothing about its files.
func (f Files) inProject(p string) string {
	if rel, ok := fspath.Rel(f.Workspace.Project, p); ok {
		p = "/" + rel
	}
	return strings.ToLower(p)
}

// IsEnv reports whether p is an env file, be it there or not, of which the configuration says nothing more.
func (f Files) IsEnv(p string) bool {
	if !HoldsEnv(p) || isPublicPath(f.inProject(p)) {
		return false
	}
	return !rule.MatchAny(f.Workspace, f.Config.SecretPaths, p) && !rule.MatchAny(f.Workspace, f.Config.PublicPaths, p)
}

// IsOrdinaryEnv reports whether p is an env file that is there, can be read in full, and holds no secret value.
func (f Files) IsOrdinaryEnv(p string) bool {
	if !f.IsEnv(p) {
		return false
	}
	env, err := ReadDotenv(p)
	return err == nil && env.isOrdinary()
}

func isPublicPath(p string) bool {
	isInstalled := strings.Contains(p, "/node_modules/") || strings.Contains(p, "/site-packages/")
	return isInstalled || IsTemplate(p) || path.Ext(p) == ".pub"
}

func hasSecretPath(p string) bool {
	if ext := path.Ext(p); ext == ".bak" || ext == ".backup" || ext == ".old" {
		p = strings.TrimSuffix(p, ext)
	}
	name, ext := path.Base(p), path.Ext(p)
	isKey := secretExtensions.Has(ext) && !publicParts.HasAny(text.Parts(name))
	switch {
	case isPublicPath(p):
		return false
	case IsEnvFile(name), secretNames.Has(name), isKey:
		return true
	case codeAndDocs.Has(ext):
		return false
	case isSSHKey(name):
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

func isSSHKey(name string) bool {
	if strings.HasPrefix(name, "ssh_host_") {
		return strings.HasSuffix(name, "_key")
	}
	parts := text.Parts(name)
	return len(parts) > 1 && parts[0] == "id" && text.Words("rsa dsa ecdsa ed25519").Has(parts[1])
}
