package program

import (
	"cmp"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

// This file says where a call lands: on which host, or in which context, profile or app.

// placeFlags name the account, app or environment that a hosted service's CLI acts on.
const placeFlags text.Words = `-a --app --project --project-ref --profile --context --kube-context -n --namespace
	-e --env --environment --stage --stack -s --service --subscription -g --resource-group --site --config -c -r`

// place returns where the call lands, given the commands that lead to it.
func (c *Call) place() effect.Place {
	if c.knownPlace != nil {
		return *c.knownPlace
	}
	place := c.outer
	if c.Parent != nil {
		place = c.call(c.Parent).place()
	}
	if c.top.Place != nil {
		place = c.top.Place(c).Within(place)
	}
	c.knownPlace = &place
	return place
}

// ownWords returns the call's flags and operands, without the command that it wraps.
func (c *Call) ownWords() argv.Parsed {
	if c.entry.Wrapper == nil {
		return argv.Parsed{Flags: slices.Concat(c.Global.Flags, c.Flags), Operands: c.Operands}
	}
	own, _ := c.entry.Wrapper.split(c)
	return own
}

// placeNames returns those of the words that can be the name of a place, and not a statement, a URL or a setting.
func placeNames(words ...string) (kept []string) {
	for _, word := range words {
		if word != "" && !strings.ContainsAny(word, " \n=@") && !strings.Contains(word, "://") {
			kept = append(kept, shell.Show(word))
		}
	}
	return kept
}

// hostOf returns the host in a URL, or in a word such as user@host:path.
func hostOf(address string) string {
	if _, rest, isURL := strings.Cut(address, "://"); isURL {
		address = rest
	}
	address, _, _ = strings.Cut(address, "?")
	authority, _, _ := strings.Cut(address, "/")
	host := authority[strings.LastIndexByte(authority, '@')+1:]
	if inner, isIPv6 := strings.CutPrefix(host, "["); isIPv6 {
		host, _, _ = strings.Cut(inner, "]")
	} else {
		host, _, _ = strings.Cut(host, ":")
	}
	return strings.ToLower(host)
}

// isLoopback reports whether a host can be reached only from this machine.
func isLoopback(host string) bool {
	return host == "localhost" || host == "::1" || strings.HasPrefix(host, "127.") || strings.HasSuffix(host, ".localhost")
}

// atAddress returns the place that an address leads to.
func atAddress(address string) effect.Place {
	host := shell.Show(hostOf(address))
	if host == "" || host == "0.0.0.0" || isLoopback(host) {
		return effect.Place{}
	}
	return effect.Place{Remote: true, Name: host, Labels: []string{host}}
}

// onHost is for a program whose first operand is the host.
func onHost(c *Call) effect.Place { return atAddress(c.ownWords().Operand(0)) }

// inInventory is onHost for Ansible, whose inventory may name the environment.
func inInventory(c *Call) effect.Place {
	place := onHost(c)
	place.Labels = append(place.Labels, placeNames(c.Values("-i --inventory -l --limit")...)...)
	return place
}

// byOperands is for a program that acts on this machine, on what its operands name.
func byOperands(c *Call) effect.Place {
	return effect.Place{Labels: placeNames(c.ownWords().Operands...)}
}

// bySettings is for a program that runs another here, with the settings of an environment that it is given.
func bySettings(c *Call) effect.Place {
	own := c.ownWords()
	labels := placeNames(own.Values("-c --config -e --env")...)
	if c.entry.Wrapper != nil {
		labels = append(labels, placeNames(own.Operands...)...)
	}
	return effect.Place{Labels: labels}
}

// inCloud is for the CLI of a hosted service.
func inCloud(c *Call) effect.Place {
	const variables text.Words = `AWS_PROFILE CLOUDSDK_CORE_PROJECT HEROKU_APP FLY_APP RAILWAY_ENVIRONMENT TF_WORKSPACE`
	given := argv.Grammar{Whole: true, Valued: placeFlags + " --endpoint-url"}.Parse(c.Args)
	if c.Name == "awslocal" || isLoopback(hostOf(given.Value("--endpoint-url"))) {
		return effect.Place{}
	}
	labels := placeNames(given.Values(placeFlags)...)
	if given.Has("--prod --production") {
		labels = append(labels, "production")
	}
	for name := range variables.All() {
		if value, set := c.Variable(name); set {
			labels = append(labels, placeNames(value)...)
		}
	}
	place := effect.Place{Remote: true, Name: c.Name, Labels: append(labels, placeNames(c.ownWords().Operands...)...)}
	if len(labels) > 0 {
		place.Name = labels[0] + " (" + c.Name + ")"
	}
	return place
}

// onFly is inCloud, with the app that fly.toml names if the call names none.
func onFly(c *Call) effect.Place {
	place := inCloud(c)
	if app := c.settingIn(c.Abs("fly.toml"), "app"); app != "" && place.Name == c.Name {
		place.Name, place.Source, place.Labels = app+" (fly)", "fly.toml", append(place.Labels, app)
	}
	return place
}

// inEngine is for the client of a container engine, which may be another machine's.
func inEngine(c *Call) effect.Place {
	const localContexts text.Words = "default desktop-linux desktop-windows rootless orbstack rancher-desktop podman"
	var place effect.Place
	host := cmp.Or(c.Global.Value("-H --host"), c.variable("DOCKER_HOST"))
	context := cmp.Or(c.Global.Value("--context -c"), c.variable("DOCKER_CONTEXT"))
	if host == "" && context == "" {
		context = c.settingIn(c.Home+"/.docker/config.json", "currentContext")
	}
	isSocket := strings.HasPrefix(host, "unix:") || strings.HasPrefix(host, "npipe:")
	switch {
	case context != "" && !localContexts.Has(context) && !strings.HasPrefix(context, "colima"):
		place = effect.Place{Remote: true, Name: "the context " + shell.Show(context), Labels: placeNames(context)}
	case context == "" && !isSocket:
		place = atAddress(host)
	}
	containers := placeNames(c.Global.Values("-p --project-name")...)
	if c.verb() != "run" { // whose operand is an image
		containers = append(containers, placeNames(c.ownWords().Operands...)...)
	}
	place.Labels = append(place.Labels, containers...)
	if place.Name == "" && len(containers) > 0 {
		place.Name = "the container " + containers[0]
	}
	return place
}

// inCluster is for the clients of Kubernetes.
func inCluster(c *Call) effect.Place {
	const localClusters text.Words = "kind k3d minikube docker rancher orbstack colima microk8s"
	own := c.ownWords()
	context := own.Value("--context --kube-context")
	if context == "" {
		file := cmp.Or(own.Value("--kubeconfig"), c.variable("KUBECONFIG"), c.Home+"/.kube/config")
		context = c.settingIn(c.Abs(file), "current-context")
	}
	first, _, _ := strings.Cut(context, "-")
	place := effect.Place{Remote: !localClusters.Has(first), Name: "the current cluster"}
	if context != "" {
		place.Name, place.Labels = "the context "+shell.Show(context), []string{shell.Show(context)}
	}
	if namespace := own.Value("-n --namespace"); namespace != "" {
		place.Name += ", namespace " + shell.Show(namespace)
		place.Labels = append(place.Labels, placeNames(namespace)...)
	}
	place.Labels = append(place.Labels, placeNames(own.Operands...)...)
	return place
}

// settingIn returns the value of a key in a file on this machine, or "".
func (c *Call) settingIn(file, key string) string {
	if c.Remote || !shell.Known(file) {
		return ""
	}
	value, _ := ValueOf(c.onDisk(file), key)
	return value
}

// onDisk returns the text that a file has before the line runs, or "" if it is missing or too large.
func (c *Call) onDisk(file string) string {
	content, _ := c.Files.ReadFile(file)
	return text.Normalize(content)
}

// ValueOf returns what the first line to set a key gives it, in JSON, TOML, YAML, INI, an XML attribute or code.
// The value is the text in quotes, or else the first word.
func ValueOf(content, key string) (value string, set bool) {
	for line := range strings.Lines(content) {
		before, after, found := strings.Cut(strings.TrimSpace(line), key)
		isComment := strings.HasPrefix(before, "#") || strings.HasPrefix(before, "//") || strings.HasPrefix(before, "<!--")
		endsName := before != "" && !strings.ContainsAny(before[len(before)-1:], ` "'.{,:`)
		if !found || isComment || endsName {
			continue
		}
		after = strings.TrimPrefix(strings.TrimLeft(after, `"'] `), "value")
		if after == "" || !strings.ContainsAny(after[:1], "=:") || strings.HasPrefix(after, "==") {
			continue
		}
		after = strings.TrimSpace(after[1:])
		if after != "" && strings.ContainsAny(after[:1], "\"'`") {
			value, _, _ = strings.Cut(after[1:], after[:1])
		} else {
			value, _, _ = strings.Cut(strings.NewReplacer(`"`, " ", ",", " ").Replace(after), " ")
		}
		return value, true
	}
	return "", false
}
