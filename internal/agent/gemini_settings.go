package agent

import (
	"cmp"
	"slices"

	"grapnel/internal/base/fspath"
)

// geminiSettings is the part of settings.json that decides whether hooks run.
type geminiSettings struct {
	HooksConfig struct {
		Enabled  *bool
		Disabled []string // names of hooks
	}
	Security struct{ FolderTrust struct{ Enabled *bool } }
}

func geminiObstacles(s setup) (obstacles []string) {
	userFile := s.dir + "/settings.json"
	allOff := ""
	for _, file := range slices.Compact([]string{userFile, s.ws.Project + "/.gemini/settings.json"}) {
		config := readSettings[geminiSettings](s.read, file).HooksConfig
		if isOff(config.Enabled) {
			allOff = file
		} else if config.Enabled != nil { // the project's overrides the user's
			allOff = ""
		}
		isDisabled := func(h installedHook) bool { return slices.Contains(config.Disabled, cmp.Or(h.Name, h.Command)) }
		if slices.ContainsFunc(s.hooks, isDisabled) {
			obstacles = append(obstacles, "hooksConfig.disabled in "+s.ws.Show(file)+" switches them off")
		}
	}
	if allOff != "" {
		obstacles = append(obstacles, "hooksConfig.enabled in "+s.ws.Show(allOff)+" turns every hook off")
	}
	if !isOff(readSettings[geminiSettings](s.read, userFile).Security.FolderTrust.Enabled) && geminiDistrusts(s) {
		obstacles = append(obstacles, "Gemini CLI runs no hooks in this untrusted folder: type /permissions there")
	}
	return obstacles
}

// geminiDistrusts reports whether the user has refused trust. About a folder that has no rule, Gemini CLI asks.
func geminiDistrusts(s setup) bool {
	file := cmp.Or(s.ws.Env.Get("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), s.dir+"/trustedFolders.json")
	rules := readSettings[map[string]string](s.read, file)
	for dir := range fspath.Upward(s.ws.Cwd) {
		if rule, found := rules[dir]; found {
			return rule == "DO_NOT_TRUST"
		}
	}
	return false
}
