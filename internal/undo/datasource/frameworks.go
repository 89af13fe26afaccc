package datasource

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/lex"
)

// fromSettings reads one database's settings, named DB_URL, DB_HOST and so on. A URL overrides the others.
func fromSettings(settings, around Variables) (Source, bool) {
	expanded := Variables{}
	for name, value := range settings {
		expanded[name] = around.Expand(value)
	}
	s, ok := expanded.address("DB_URL")
	if !ok {
		s, ok = expanded.family("DB_")
	} else if s.Name == "" {
		s.Name = expanded["DB_DATABASE"]
	}
	s.Variable = ""
	return s, ok
}

// readRails reads database.yml, which has a section for each stage. A section may hold several databases.
func readRails(file string, around Variables) (sources []Source) {
	for _, document := range documents(withoutERB(fspath.ReadSettings(file), around)) {
		for _, stage := range slices.Sorted(maps.Keys(document.fields)) {
			section := document.fields[stage]
			databases := []tree{section}
			for _, name := range slices.Sorted(maps.Keys(section.fields)) {
				databases = append(databases, section.fields[name])
			}
			for _, database := range databases {
				settings := Variables{}
				database.addTo(settings, "DB_")
				if s, ok := fromSettings(settings, around); ok && s.Name+s.File != "" {
					s.Stage = stage
					sources = append(sources, s)
				}
			}
		}
	}
	return sources
}

// withoutERB puts a reference to a new variable of v in place of each piece of Ruby, so that any value is valid YAML.
func withoutERB(source string, v Variables) string {
	count := 0
	return regexp.MustCompile(`(?s)<%.*?%>`).ReplaceAllStringFunc(source, func(tag string) string {
		if !strings.HasPrefix(tag, "<%=") {
			return ""
		}
		count++
		name := "ERB" + strconv.Itoa(count)
		if value, ok := evaluate(strings.Trim(tag, "<%=-> "), v); ok {
			v[name] = value
		}
		return "${" + name + "}"
	})
}

// evaluate returns the value of a piece of Ruby or Python that is a literal, or that reads a variable and may
// give a default, such as ENV.fetch("PORT") { 5432 } or os.getenv("NAME", "shop"). It reports false for other code.
func evaluate(code string, v Variables) (string, bool) {
	literals := regexp.MustCompile(`"([^"]*)"|'([^']*)'|\b(\d+)\b`).FindAllStringSubmatch(code, 2)
	value := func(i int) string {
		if i >= len(literals) {
			return ""
		}
		return strings.Join(literals[i][1:], "")
	}
	if len(literals) > 0 && literals[0][0] == code {
		return value(0), true
	}
	readsVariable := regexp.MustCompile(`^(ENV|os\.environ|os\.getenv|env|config)\b`).MatchString(code)
	return cmp.Or(v[value(0)], value(1)), readsVariable
}

// readDjango reads the entries of DATABASES in settings.py that are literals or come from variables.
func readDjango(file string, around Variables) (sources []Source) {
	_, source, found := strings.Cut(fspath.ReadSettings(file), "\nDATABASES")
	if !found {
		return nil
	}
	source = regexp.MustCompile(`(?m)^\s*#.*$`).ReplaceAllString(source, "")
	entry := regexp.MustCompile(`["'](ENGINE|NAME|USER|PASSWORD|HOST|PORT)["']\s*:\s*` +
		`("[^"]*"|'[^']*'|[\w.]+(?:\([^()]*\)|\[[^\]]*\])?)`)
	source = source[max(0, strings.IndexByte(source, '{')):]
	source = source[:lex.Closing(source)+1]
	for _, database := range regexp.MustCompile(`["'][a-z]\w*["']\s*:\s*\{`).Split(source, -1) {
		settings := Variables{}
		for _, match := range slices.Backward(entry.FindAllStringSubmatch(database, -1)) { // TEST has a NAME too
			value, ok := evaluate(match[2], around)
			if !ok {
				value = "${unknown}"
			}
			settings["DB_"+match[1]] = value
		}
		if s, ok := fromSettings(settings, nil); ok && s.Engine != SQLite {
			sources = append(sources, s)
		}
	}
	return sources
}

// readSpring reads properties or YAML, whose keys Spring also takes as variables: a.b-c is A_B_C.
func readSpring(file string, around Variables) (sources []Source) {
	var profiles []Variables
	if strings.HasSuffix(file, ".properties") {
		for part := range strings.SplitSeq(fspath.ReadSettings(file), "\n#---") {
			profiles = append(profiles, properties(part))
		}
	} else {
		for _, document := range documents(fspath.ReadSettings(file)) {
			own := Variables{}
			document.addTo(own, "")
			profiles = append(profiles, own)
		}
	}
	for _, own := range profiles {
		for _, s := range own.over(profiles[0]).over(around).sources(own) {
			s.Stage = cmp.Or(own["SPRING_CONFIG_ACTIVATE_ON_PROFILE"], own["SPRING_PROFILES"], s.Stage)
			if strings.Contains(file, "/src/test/") {
				s.Stage = "test"
			}
			sources = append(sources, s)
		}
	}
	return sources
}

func properties(source string) Variables {
	v := Variables{}
	for line := range strings.Lines(source) {
		line = strings.TrimSpace(line)
		if at := strings.IndexAny(line, "=:"); at > 0 && line[0] != '#' && line[0] != '!' {
			value := strings.NewReplacer(`\:`, ":", `\=`, "=", `\\`, `\`).Replace(strings.TrimSpace(line[at+1:]))
			v[variableName(line[:at])] = value
			if key := strings.TrimSpace(line[:at]); !strings.Contains(value, "://") {
				v[key] = value // for references such as ${db.host}
			}
		}
	}
	return v
}
