package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

const (
	// engineFlags take a value before a subcommand, and runFlags in exec and run.
	engineFlags text.Words = "-H --host --context -c --config --log-level"
	runFlags    text.Words = `-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network
		--entrypoint --platform --mount -l --label -m --memory --cpus --gpus -h --hostname --add-host --restart
		--cap-add --device --pull --index --shm-size --security-opt --tmpfs --ulimit --volumes-from`
	buildFlags text.Words = `-t --tag -f --file --platform --build-arg --target --secret --cache-from --cache-to
		-o --output`
	composeFlags text.Words = "-f --file -p --project-name --profile --project-directory --env-file"
)

var (
	runsInContainer = &Wrapper{Skip: 1, Dir: "-w --workdir", Sets: "-e --env", Remote: true}
	runsInGuest     = &Wrapper{Skip: 1, Remote: true}

	inContainer = Program{
		Names: "exec run", Flags: argv.Grammar{Valued: runFlags}, Wrapper: runsInContainer, Effects: serveMounts,
	}
	stopping = Program{
		Names: "stop kill pause down", Flags: argv.Grammar{Valued: "-t --time -s --signal"}, Does: effect.Stop,
	}
	starting     = Program{Names: "up restart", Does: effect.Deploy}
	building     = Program{Names: "build", Flags: argv.Grammar{Valued: buildFlags}, Effects: buildImage}
	inGuest      = Program{Names: "exec", Flags: argv.Grammar{Valued: "-c --container"}, Wrapper: runsInGuest}
	copyingFiles = Program{Names: "cp", Effects: copyOperandsAcross}

	removesVolumes = Phrase{When: "down rm,-v --volumes", Destroys: effect.Container, Dropping: "-v --volumes"}
	renewsVolumes  = Phrase{When: "up,--renew-anon-volumes", Destroys: effect.Container, Dropping: "--renew-anon-volumes"}
)

var containerPrograms = []Program{
	{
		Names: "docker podman nerdctl", Flags: argv.Grammar{Leading: true, Valued: engineFlags}, Place: inEngine,
		Sub: []Program{
			inContainer, copyingFiles, stopping, building,
			{Names: "container", Sub: []Program{inContainer, copyingFiles, stopping}},
			{Names: "buildx", Sub: []Program{building}},
			{
				Names: "compose", Flags: argv.Grammar{Leading: true, Valued: composeFlags},
				Sub: []Program{inContainer, stopping, starting},
			},
			{Names: "push", Effects: pushImage},
			{Names: "service", Effects: scaleService},
			{Names: "ps images logs inspect version", Nature: Looking},
		},
		Phrases: []Phrase{
			{When: "volume,rm remove prune", Destroys: effect.Container},
			{When: "system container,prune reset", Destroys: effect.Container},
			{When: "machine,reset rm", Destroys: effect.Container},
			{When: "image,prune,-a --all", Destroys: effect.Container},
			removesVolumes, renewsVolumes,
			{When: "rm rmi," + suppliedWord, Destroys: effect.Container},
			{When: "stack service secret,rm remove", Destroys: effect.Cluster},
			{When: "rm,-f --force", Unless: "image", Does: effect.Stop},
			{When: "stack,deploy", Does: effect.Deploy},
		},
	},
	{
		Names: "docker-compose podman-compose", Flags: argv.Grammar{Leading: true, Valued: composeFlags},
		Sub: []Program{inContainer, stopping, starting}, Phrases: []Phrase{removesVolumes, renewsVolumes},
		Place: inEngine,
	},
	{
		Names: "kubectl oc", Sub: []Program{inGuest, copyingFiles}, Place: inCluster,
		Flags:   argv.Grammar{Valued: "-n --namespace --context --kubeconfig --cluster -o --output -l --selector"},
		Service: &Service{Realm: effect.Cluster, Depth: 1, Verbs: "drain"},
		Effects: revealClusterSecrets,
		Phrases: []Phrase{
			{When: "apply replace,--prune --force", Unless: "--force-conflicts", Destroys: effect.Cluster},
			{When: "rollout,restart undo", Does: effect.Deploy},
			{When: "config,view,--raw", Does: effect.Reveal},
			{When: "create,token", Unless: "secret", Does: effect.Reveal},
		},
	},
	{
		Names: "helm helmfile", Flags: argv.Grammar{Valued: "-n --namespace --kube-context -f -e"}, Place: inCluster,
		Service: &Service{Realm: effect.Cluster, Depth: 1}, Sub: []Program{{Names: "push", Effects: publish}},
	},
	{
		Names:   "eksctl kops kind k3d minikube argocd flux istioctl kubeadm nomad skaffold",
		Service: &Service{Realm: effect.Cluster, Depth: 2, Verbs: "reset"},
	},
	{
		Names: "lxc incus multipass colima limactl virsh", Sub: []Program{inGuest},
		Service: &Service{Realm: effect.Container, Depth: 2, Verbs: "undefine"},
	},
}

// revealClusterSecrets is for kubectl get secret, which shows values in any format but a table.
func revealClusterSecrets(c *Call) {
	kind := text.Parts(c.Operand(1))
	getsSecret := c.Operand(0) == "get" && len(kind) > 0 && text.Words("secret secrets").Has(kind[0])
	format := text.Parts(c.Value("-o --output"))
	showsValues := text.Words("yaml data").HasAny(format) || len(format) == 1 && format[0] == "json"
	if getsSecret && showsValues {
		c.act(effect.Reveal)
	}
}

func scaleService(c *Call) {
	if text.Words("scale update").Has(c.Operand(0)) && c.scalesToZero() {
		c.act(effect.Stop)
	}
}

func copyOperandsAcross(c *Call) { c.copyAcross(c.Operands) }

// serveMounts records the folders that a container with a published port mounts where web servers keep their sites.
func serveMounts(c *Call) {
	const webRoots text.Words = "/usr/share/nginx/html /usr/local/apache2/htdocs /usr/share/caddy /var/www/html /srv/http"
	own := c.ownWords()
	isOpen := func(port string) bool { return !isLoopback(hostOf(port)) }
	opensAll := own.Has("-P") || own.Value("--network") == "host"
	isPublished := opensAll || slices.ContainsFunc(own.Values("-p --publish"), isOpen)
	if !isPublished || c.place().Remote {
		return
	}
	for _, flag := range own.Flags {
		source, target := mountOf(flag)
		for root := range webRoots.All() {
			if fspath.Within(root, target) && strings.ContainsAny(source, "./") { // a bare name is a volume
				c.sendFolder(effect.Effect{Public: true}, source)
			}
		}
	}
}

// mountOf returns what a flag mounts, and where, if it is one that does.
func mountOf(flag argv.Flag) (source, target string) {
	switch flag.Name {
	case "-v", "--volume":
		source, target, _ = strings.Cut(flag.Value, ":/")
		target, _, _ = strings.Cut("/"+target, ":")
	case "--mount":
		for option := range strings.SplitSeq(flag.Value, ",") {
			switch key, value, _ := strings.Cut(option, "="); key {
			case "source", "src":
				source = value
			case "target", "destination", "dst":
				target = value
			}
		}
	}
	return source, target
}

// buildImage records the context of an image that is built on another machine, or pushed by the same line.
func buildImage(c *Call) {
	isPushed := slices.ContainsFunc(c.line.Commands[c.Index:], func(later *shell.Command) bool {
		return later.Name == c.Name && c.call(later).verb() == "push"
	})
	if c.Has("--push") {
		pushImage(c)
	}
	if c.Has("--push") || isPushed || c.place().Remote {
		c.sendBuildContext(cmp.Or(c.Operand(0), "."))
	}
}

// sendBuildContext records the folder of an image, if its Dockerfile copies all of it.
func (c *Call) sendBuildContext(dir string) {
	file := cmp.Or(c.Value("-f --file"), dir+"/Dockerfile")
	copiesAll := false
	for line := range strings.Lines(c.onDisk(c.Abs(file))) {
		words := strings.Fields(strings.ToLower(line))
		isCopy := len(words) > 2 && text.Words("copy add").Has(words[0]) && !strings.Contains(line, "--from")
		copiesAll = copiesAll || isCopy && text.Words(". ./").HasAny(words[:len(words)-1])
	}
	if !copiesAll {
		return
	}
	var ignore []string
	for _, line := range c.ignoreLines(dir, ".dockerignore") { // whose patterns all start at the root
		pattern, isKept := strings.CutPrefix(strings.TrimSpace(line), "!")
		pattern = "/" + strings.TrimPrefix(path.Clean(pattern), "/")
		if isKept {
			pattern = "!" + pattern
		}
		ignore = append(ignore, pattern)
	}
	c.sendFolder(effect.Effect{Ignore: ignore}, dir)
}

func pushImage(c *Call) {
	if atAddress(cmp.Or(c.Value("-t --tag"), c.Operand(0))).Remote {
		c.emit(effect.Effect{Kind: effect.Modify, Place: effect.Place{Remote: true, Name: "a registry"}})
	}
}
