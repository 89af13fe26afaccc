package undo

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/database"
	"grapnel/internal/undo/datasource"
)

func (s Store) coversDatabases() bool { return s.Config != nil && s.Config.Database.Undo }

// findDatabases returns all that the configuration, the environment and some files name. The files start from root.
func (s Store) findDatabases(root string, files []string) (sources []datasource.Source) {
	const mostFiles = 100
	env := datasource.VariablesOf(s.Workspace.Env)
	for _, url := range s.Config.Database.URLs {
		if source, ok := datasource.Parse(env.Expand(url)); ok {
			source.Origin = "database.urls"
			sources = append(sources, source)
		}
	}
	depth := func(file string) int { return strings.Count(file, "/") }
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(depth(a), depth(b)) })
	for _, file := range files[:min(len(files), mostFiles)] {
		sources = append(sources, datasource.ReadFile(fspath.Abs(root, file), s.Workspace.Env)...)
	}
	return append(sources, datasource.FromVariables(env)...)
}

// databasesIn returns what a call names: as the plan has found, or by a URL anywhere in its text.
func databasesIn(p *plan.Plan) []datasource.Source {
	return append(datasource.InText(p.Call.Subject()), p.Databases...)
}

// settingsFiles lists the files that may name a database, for a caller that takes no checkpoint.
func (s Store) settingsFiles(root string) (files []string) {
	if latest, err := checkpoint.Read(s.checkpoints(), s.checkoutAt(root).key()); err == nil {
		return latest.Find(datasource.IsFileName)
	}
	const mostFolders = 200
	const output text.Words = "node_modules vendor venv target build dist"
	folders := []string{""}
	for i := 0; i < min(len(folders), mostFolders); i++ {
		entries, _ := os.ReadDir(root + "/" + folders[i]) // what cannot be read names no database
		for _, entry := range entries {
			switch name := entry.Name(); {
			case !entry.IsDir() && datasource.IsFileName(name):
				files = append(files, folders[i]+name)
			case entry.IsDir() && !strings.HasPrefix(name, ".") && !output.Has(name):
				folders = append(folders, folders[i]+name+"/")
			}
		}
	}
	return files
}

// isServed reports whether a source is a database of a kind that a worker can save.
func isServed(source datasource.Source) bool {
	const system text.Words = "mysql sys information_schema performance_schema template0 template1"
	isKnown := slices.Contains([]string{datasource.Postgres, datasource.MySQL, ""}, source.Engine)
	return isKnown && source.Name != "" && !system.Has(source.Name)
}

// whyNotCovered says why undo never connects to a database, or is "".
func (s Store) whyNotCovered(source datasource.Source) string {
	switch {
	case strings.Contains(source.Host+source.Name, "$") || source.Port == datasource.UnknownPort:
		return "its address needs a variable that is not set, or code to be run"
	case source.IsProduction(s.Config.Guard.IsProduction):
		return "it is marked as production"
	case !source.IsLocal():
		return "it is on another machine"
	case source.IsTest():
		return "it is for tests"
	}
	return ""
}

// addressOf is the same for the usual spellings of this machine.
func addressOf(source datasource.Source) string {
	isOtherLoopback := strings.HasPrefix(source.Host, "127.") && source.Host != "127.0.0.1"
	if source.IsLocal() && !datasource.IsSocket(source.Host) && !isOtherLoopback {
		source.Host = ""
	}
	return source.String()
}

// loginsOf groups by their address the sources to which undo may connect.
func (s Store) loginsOf(sources []datasource.Source) map[string][]datasource.Source {
	logins := map[string][]datasource.Source{}
	for _, source := range sources {
		if !isServed(source) || s.whyNotCovered(source) != "" {
			continue
		}
		source.Variable, source.Origin, source.Stage = "", "", ""
		address := addressOf(source)
		logins[address] = text.AppendNew(logins[address], source)
	}
	return logins
}

// Coverage says whether undo covers a database that the project names.
type Coverage struct {
	Address string
	Origin  string // the file or setting that names it; "" for the environment
	// Excluded says why undo never connects to it, and Failure why it cannot now. Each completes "…, since".
	Excluded, Failure string
	Exists            bool
	Tables            int      // that are saved
	Unsaved           []string // tables, each with the cause
}

// DatabaseCoverage connects to each database that undo would save. It changes nothing.
func (s Store) DatabaseCoverage(ctx context.Context) (all []Coverage) {
	if !s.coversDatabases() || !s.IsWhole() {
		return nil
	}
	sources := s.findDatabases(s.Root(), s.settingsFiles(s.Root()))
	sources = slices.DeleteFunc(sources, func(source datasource.Source) bool { return !isServed(source) })
	records := s.recordsFor(s.loginsOf(sources))
	limits := s.databaseLimits()
	limits.Patient = true
	s.lookAtServers(ctx, records, limits, hashOnly)
	for _, source := range sources {
		c := Coverage{Address: addressOf(source), Origin: source.Origin, Excluded: s.whyNotCovered(source)}
		record := recordAt(records, c.Address)
		isListed := slices.ContainsFunc(all, func(other Coverage) bool { return other.Address == c.Address })
		if isListed || record != nil && c.Excluded != "" {
			continue
		}
		if record != nil {
			c.describe(record)
		}
		all = append(all, c)
	}
	return all
}

func (c *Coverage) describe(record *serverRecord) {
	if record.Failure != nil {
		c.Failure = record.Failure.Detail
		return
	}
	c.Exists, c.Unsaved = len(record.Parts) > 0, record.unsaved(database.TooLarge, database.Forbidden)
	for name := range record.Parts {
		if database.IsTable(name) {
			c.Tables++
		}
	}
	c.Tables -= len(c.Unsaved)
}

// unsaved names the tables that have one of the gaps.
func (r *serverRecord) unsaved(gaps ...database.Gap) (tables []string) {
	for _, name := range slices.Sorted(maps.Keys(r.Parts)) {
		if gap := r.Parts[name].Unsaved; slices.Contains(gaps, gap) {
			tables = append(tables, database.Title(name)+" ("+string(gap)+")")
		}
	}
	return tables
}

// recordsFor returns the record of each address, with the logins given.
func (s Store) recordsFor(logins map[string][]datasource.Source) (records []*serverRecord) {
	for _, address := range slices.Sorted(maps.Keys(logins)) {
		record, _ := s.serverRecord(address) // without one, it is saved afresh
		record.Address = address
		record.setLogins(logins[address])
		records = append(records, record)
	}
	return records
}
