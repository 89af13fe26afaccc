// Package config reads the user's and the project's configuration. Loading
// never fails: what is wrong is reported, and the rest applies.
package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/guard/rule"
	"grapnel/internal/workspace"
)

// Config is the configuration in force.
type Config struct {
	Guard    Guard    `toml:"guard"`
	Undo     Undo     `toml:"undo"`
	Database Database `toml:"database"`
	Format   Format   `toml:"format"`
	Checks   []Check  `toml:"check"`
	Context  Context  `toml:"context"`
	Notify   Notify   `toml:"notify"`
	Secrets  Secrets  `toml:"secrets"`
	Lessons  Lessons  `toml:"lessons"`
	Version  int      `toml:"version"`

	Problems []string `toml:"-"` // each with its file and line
	// Relaxing describes all in the project file that needs trust.
	Relaxing []string `toml:"-"`
	// Untrusted is the part of Relaxing that the user has not granted, and that therefore does not apply.
	Untrusted []string `toml:"-"`
	// Trusted is set if the project file needs trust, and all of it is granted.
	Trusted bool `toml:"-"`
	// TrustLapsed is set if the project file was trusted, and has asked for more since.
	TrustLapsed bool `toml:"-"`
	// TrustedUnreadable is set if the project file was trusted, and can no longer be read.
	TrustedUnreadable bool `toml:"-"`
	// WithheldChecks are the project's checks that do not run for lack of trust.
	WithheldChecks []Check `toml:"-"`

	builtin        func() []rule.Rule
	hasProjectFile bool
	skipsZone      bool
	grants         []grant // behind Relaxing
}

// The values of Guard.Asks.
const (
	AsksPrompt = "prompt" // the user is asked at once
	AsksQueue  = "queue"  // the call is refused and waits for the user, as in `grapnel away`
)

// Guard is the [guard] table.
type Guard struct {
	Asks string `toml:"asks"`
	// Production holds more hosts, contexts and apps that are production, as lower-case names or globs.
	Production []string `toml:"production"`

	ProtectedBranches []string                `toml:"protected_branches"`
	SecretPaths       []string                `toml:"secret_paths"`
	PublicPaths       []string                `toml:"public_paths"`
	Verdicts          map[string]rule.Verdict `toml:"verdicts"`
	Rules             []Rule                  `toml:"rule"`
	Exceptions        []Exception             `toml:"allow"`
}

// Rule is a [[guard.rule]].
type Rule struct {
	ID      string       `toml:"id"`
	Command string       `toml:"command"`
	Path    string       `toml:"path"`
	Tool    string       `toml:"tool"`
	Verdict rule.Verdict `toml:"verdict"`
	Reason  string       `toml:"reason"`
}

func (r Rule) trigger() rule.Trigger {
	return rule.Trigger{Command: r.Command, Path: r.Path, Tool: r.Tool}.Plain()
}

// Undo is the [undo] table.
type Undo struct {
	KeepDays     int `toml:"keep_days"`
	MaxMegabytes int `toml:"max_megabytes"`
	// Unsure is set if a file or one of these values could not be read, which may have asked for more.
	Unsure bool `toml:"-"`
}

// Database is the [database] table.
type Database struct {
	Undo bool `toml:"undo"` // save a local database before a call changes it
	// URLs name more local databases. They are as written, with $VARIABLE unexpanded, and may hold passwords.
	URLs []string `toml:"urls"`
}

// The values of Format.Scope.
const (
	ScopeEdit = "edit"
	ScopeFile = "file"
	ScopeOff  = "off"
)

// Format is the [format] table.
type Format struct {
	Scope      string      `toml:"scope"`
	Exclude    []string    `toml:"exclude"`
	Formatters []Formatter `toml:"formatter"`
}

// Formatter is a [[format.formatter]].
type Formatter struct {
	Name    string   `toml:"name"`
	Files   []string `toml:"files"`
	Command []string `toml:"command"`
}

// The values of Check.On.
const (
	OnCommit = "commit"
	OnEdit   = "edit"
	OnStop   = "stop"
)

// MaxCheckTime is how long all checks of one call may take. The hooks' own timeouts are longer.
const MaxCheckTime = time.Hour

// Check is a [[check]].
type Check struct {
	On      string   `toml:"on"`
	Files   []string `toml:"files"`
	Command []string `toml:"command"`
	Timeout int      `toml:"timeout"` // in seconds
}

// Context is the [context] table.
type Context struct {
	Git         bool   `toml:"git"`
	Time        bool   `toml:"time"`
	Timezone    string `toml:"timezone"`
	JournalDays int    `toml:"journal_days"`
}

// Notify is the [notify] table.
type Notify struct {
	Desktop      bool   `toml:"desktop"`
	AfterSeconds int    `toml:"after_seconds"`
	Webhook      string `toml:"webhook"`
}

// Secrets is the [secrets] table.
type Secrets struct {
	MaskFailures bool `toml:"mask_failures"`
}

// Lessons is the [lessons] table.
type Lessons struct {
	Recurrences bool `toml:"recurrences"` // record failures and repeated instructions, and tell of them
}

// Default returns the configuration without any file.
func Default() *Config {
	return &Config{
		Guard:    Guard{Asks: AsksPrompt, ProtectedBranches: []string{"main", "master"}},
		Undo:     Undo{KeepDays: 14, MaxMegabytes: 2000},
		Database: Database{Undo: true},
		Format:   Format{Scope: ScopeEdit},
		Context:  Context{Git: true, Time: true, JournalDays: 7},
		Notify:   Notify{Desktop: true, AfterSeconds: 30},
		Secrets:  Secrets{MaskFailures: true},
		Lessons:  Lessons{Recurrences: true},
	}
}

// UserFile returns the path of the user's configuration, or "".
func UserFile(ws *workspace.Workspace) string {
	if ws.ConfigDir == "" {
		return ""
	}
	return ws.ConfigDir + "/config.toml"
}

// ProjectFile returns the path of the project's configuration.
func ProjectFile(ws *workspace.Workspace) string { return ws.Shared(workspace.ProjectConfig) }

// At loads the configuration of another project.
func (c *Config) At(ws *workspace.Workspace) *Config { return Load(ws, c.builtin) }

// Load lays the project's file over the user's. Builtin lists the guard's rules,
// against which verdicts are checked; it is called only if a file names a rule.
func Load(ws *workspace.Workspace, builtin func() []rule.Rule) *Config {
	return Default().load(ws, builtin)
}

// LoadForCall is Load for the hooks around a call. They show no time, so it does not look up the time zone.
func LoadForCall(ws *workspace.Workspace, builtin func() []rule.Rule) *Config {
	c := Default()
	c.skipsZone = true
	return c.load(ws, builtin)
}

func (c *Config) load(ws *workspace.Workspace, builtin func() []rule.Rule) *Config {
	c.builtin = sync.OnceValue(builtin)
	if user, _ := c.read(ws, UserFile(ws), false); user != nil {
		c.overlay(user)
	}
	project, data := c.read(ws, ProjectFile(ws), true)
	if project == nil {
		c.TrustedUnreadable = fspath.Exists(ProjectFile(ws)) && wasTrusted(ws)
		return c
	}
	c.hasProjectFile = true
	c.applyTrust(ws, project, data)
	c.overlay(project)
	return c
}

// newLayer returns an empty layer, whose single values are c's.
func (c *Config) newLayer() *Config {
	return &Config{
		Guard:    Guard{Asks: c.Guard.Asks, ProtectedBranches: slices.Clone(c.Guard.ProtectedBranches)},
		Database: Database{Undo: c.Database.Undo},
		Format:   Format{Scope: c.Format.Scope},
		Undo:     c.Undo, Context: c.Context, Notify: c.Notify, Secrets: c.Secrets, Lessons: c.Lessons,
	}
}

// overlay applies a layer. Lists add up, except protected_branches; single values replace.
func (c *Config) overlay(layer *Config) {
	c.Undo, c.Context, c.Notify, c.Format.Scope = layer.Undo, layer.Context, layer.Notify, layer.Format.Scope
	c.Secrets, c.Lessons = layer.Secrets, layer.Lessons
	c.Guard.Asks, c.Guard.ProtectedBranches = layer.Guard.Asks, layer.Guard.ProtectedBranches
	c.Database.Undo = layer.Database.Undo
	c.Database.URLs = append(c.Database.URLs, layer.Database.URLs...)
	c.Guard.Production = append(c.Guard.Production, layer.Guard.Production...)
	c.Guard.SecretPaths = append(c.Guard.SecretPaths, layer.Guard.SecretPaths...)
	c.Guard.PublicPaths = append(c.Guard.PublicPaths, layer.Guard.PublicPaths...)
	c.Guard.Rules = append(c.Guard.Rules, layer.Guard.Rules...)
	c.Guard.Exceptions = append(c.Guard.Exceptions, layer.Guard.Exceptions...)
	c.Format.Exclude = append(c.Format.Exclude, layer.Format.Exclude...)
	c.Format.Formatters = append(layer.Format.Formatters, c.Format.Formatters...)
	c.Checks = append(c.Checks, layer.Checks...)
	if c.Guard.Verdicts == nil {
		c.Guard.Verdicts = layer.Guard.Verdicts
	} else {
		maps.Copy(c.Guard.Verdicts, layer.Guard.Verdicts)
	}
}

// Verdict returns a rule's verdict after overrides.
func (g *Guard) Verdict(r *rule.Rule) rule.Verdict {
	return cmp.Or(g.Verdicts[r.ID], g.Verdicts[r.Under], r.Verdict)
}

// HasVerdict reports whether the user has set the verdict of a rule.
func (g *Guard) HasVerdict(r *rule.Rule) bool {
	return g.Verdicts[r.ID] != "" || g.Verdicts[r.Under] != ""
}

// Custom returns the custom rules.
func (g *Guard) Custom() []rule.Rule {
	rules := make([]rule.Rule, len(g.Rules))
	for i, r := range g.Rules {
		rules[i] = rule.Rule{ID: r.ID, Verdict: r.Verdict, Reason: r.Reason, Trigger: r.trigger()}
	}
	return rules
}

// Protects reports whether a branch is protected. The list may hold globs.
func (g *Guard) Protects(branch string) bool { return matchesAny(g.ProtectedBranches, branch) }

// IsProduction reports whether the user has marked a host, context or app as production.
func (g *Guard) IsProduction(name string) bool {
	return matchesAny(g.Production, strings.ToLower(name))
}

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// Notices returns what the user should be told about the configuration.
func (c *Config) Notices() []string {
	notices := slices.Clone(c.Problems)
	if len(c.Untrusted) > 0 {
		notices = append(notices, fmt.Sprintf("%s is not trusted to %s. Review it and run `grapnel trust`.",
			workspace.ProjectConfig, text.List(c.Untrusted, 3)))
	}
	return notices
}
