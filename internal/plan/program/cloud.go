package program

import (
	"cmp"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
)

var (
	syncDeletes = Phrase{
		When: `sync rsync mirror,--delete -d --remove --delete-destination --delete-unmatched-destination-objects
			--delete-removed`,
		Destroys: effect.Cloud,
	}
	appFlags  = argv.Grammar{Valued: "-a --app --service --environment"}
	hostsApps = &Service{Realm: effect.Cloud, Depth: 3, Verbs: "reset down", Local: "plugins"}
	overSSH   = Program{
		Names: "ssh", Flags: argv.Grammar{Valued: "-c -C --command -a --app --zone --project"},
		Wrapper: runsCommandRemotely,
	}
	onPlatform = Program{
		Names: "run", Flags: argv.Grammar{Valued: "-a --app -s --service -e --environment"},
		Wrapper: runsLineRemotely,
	}
	runsCommandRemotely = &Wrapper{Code: "-c -C --command", CodeOnly: true, Remote: true}
	runsLineRemotely    = &Wrapper{Joins: true, Remote: true}

	provisions = &Service{Realm: effect.Infrastructure, Depth: 2, Verbs: "down", Local: "plugin config box"}
)

var cloudPrograms = []Program{
	{
		Names: "aws awslocal", Effects: useAWS, Place: inCloud,
		Flags: argv.Grammar{Valued: `--profile --region --endpoint-url --output --query --exclude --include
			--query-string --sql --statement`},
		Service: &Service{Realm: effect.Cloud, Depth: 2, Verbs: "deletion close", Local: "configure"},
		Phrases: []Phrase{
			syncDeletes,
			{
				When: `get-secret-value batch-get-secret-value --with-decryption get-login-password export-credentials
					get-session-token create-access-key get-authorization-token assume-role`,
				Does: effect.Reveal,
			},
			{When: "dynamodb,update-item put-item batch-write-item", Does: effect.Update},
			{When: "configure,get,aws_secret_access_key aws_session_token", Does: effect.Reveal},
		},
	},
	{
		Names: "gcloud", Sub: []Program{{Names: "compute", Sub: []Program{overSSH}}}, Effects: useGcloud, Place: inCloud,
		Flags:   argv.Grammar{Valued: "--source -x --exclude"},
		Service: &Service{Realm: effect.Cloud, Depth: 5, Local: "config components auth"},
		Phrases: []Phrase{
			syncDeletes,
			{When: "print-access-token print-identity-token print-refresh-token", Does: effect.Reveal},
			{When: "secrets,versions,access", Unless: "--out-file", Does: effect.Reveal},
		},
	},
	{
		Names: "az oci ibmcloud aliyun openstack", Effects: uploadBatch, Place: inCloud,
		Flags:   argv.Grammar{Valued: "--source"},
		Sub:     []Program{{Names: "rest", Flags: argv.Grammar{Valued: "-m --method -u --url --uri"}, Effects: callAzure}},
		Service: &Service{Realm: effect.Cloud, Depth: 5, Local: "config extension auth"},
		Phrases: []Phrase{
			{When: "get-access-token show-connection-string", Does: effect.Reveal},
			{When: "keyvault,secret,show", Does: effect.Reveal},
			{When: "keys appsettings,list", Does: effect.Reveal},
			{When: "acr,credential,show", Does: effect.Reveal},
			{When: "create-for-rbac", Does: effect.Reveal},
		},
	},
	{
		Names: "doctl linode-cli hcloud scw vultr-cli civo exo gsutil azcopy s3cmd s5cmd b2 mc", Effects: copyObjects,
		Flags: argv.Grammar{Valued: "-x --exclude"}, Place: inCloud,
		Service: &Service{Realm: effect.Cloud, Depth: 4, Local: "alias context auth"}, Phrases: []Phrase{syncDeletes},
	},
	{Names: "bq", Effects: runSQL, Place: inCloud, Service: &Service{Realm: effect.Cloud, Depth: 4}},
	{
		Names: "heroku dokku", Flags: appFlags, Service: hostsApps, Place: inCloud,
		Sub: []Program{onPlatform, {Names: "pg:psql", Effects: runSQL}, {
			Names: "config:get", Flags: argv.Grammar{Valued: "-a --app -r --remote"}, Effects: showSetting,
		}},
		Phrases: []Phrase{
			{When: "config config:show auth:token authorizations:create", Does: effect.Reveal},
			{When: "pg:credentials:url redis:credentials", Does: effect.Reveal},
			{When: "maintenance:on", Does: effect.Stop},
		},
	},
	{
		Names: "railway", Flags: appFlags, Service: hostsApps, Place: inCloud,
		Sub:     []Program{onPlatform, {Names: "up", Effects: uploadToRailway}, {Names: "connect", Effects: runSQL}},
		Phrases: []Phrase{{When: "variables variable vars", Unless: "--set set delete", Does: effect.Reveal}},
	},
	{
		Names: "fly flyctl", Flags: appFlags, Service: hostsApps, Place: onFly,
		Sub:     []Program{overSSH, {Names: "deploy", Effects: uploadToFly}, {Names: "postgres pg mpg", Effects: runSQL}},
		Phrases: []Phrase{{When: "auth,token", Does: effect.Reveal}, {When: "tokens,create", Does: effect.Reveal}},
	},
	{Names: "render amplify eb kamal", Service: hostsApps, Place: inCloud},
	{
		Names:   "tea stripe twilio sentry-cli algolia auth0 databricks modal ldcli",
		Service: &Service{Realm: effect.Cloud, Depth: 3, Verbs: "clear", Local: "alias extension config auth"},
	},
	{
		Names: "rclone", Flags: argv.Grammar{Valued: "--exclude --include --exclude-from --config"}, Effects: copyObjects,
		Service: &Service{Realm: effect.Cloud, Depth: 2, Verbs: "cleanup deletefile"},
		Phrases: []Phrase{{When: "sync", Unless: "-n", Destroys: effect.Cloud, Adding: "--dry-run"}},
	},
	{
		Names:   "restic borg kopia velero duplicity",
		Service: &Service{Realm: effect.Cloud, Depth: 2, Verbs: "forget cleanup"},
	},
	{
		Names:   "nats rpk rabbitmqctl rabbitmqadmin pulsar-admin confluent celery",
		Service: &Service{Realm: effect.Cloud, Depth: 3, Verbs: "reset forget rmr", Local: "context"},
	},
	{Names: "kafka-*", Phrases: []Phrase{
		{When: "--delete --delete-offsets --remove --offset-json-file", Destroys: effect.Cloud},
		{When: "--reset-offsets,--execute", Destroys: effect.Cloud},
	}},
	{
		Names: `aws-nuke cloud-nuke kafka-delete-records
			remove-az* remove-s3bucket remove-ec2instance remove-rdsdbinstance`,
		Phrases: []Phrase{{Destroys: effect.Cloud}},
	},
	{
		Names:   "gitlab-rake gitlab-backup",
		Phrases: []Phrase{{When: "gitlab:backup:restore restore", Destroys: effect.Cloud}},
	},
	{
		Names: "terraform tofu terragrunt", Flags: argv.Grammar{Whole: true}, Service: provisions, Place: inCloud,
		Sub: []Program{{Names: "output", Effects: showSetting}},
		Phrases: []Phrase{
			{When: "apply,-auto-approve --auto-approve -destroy " + yesWord, Destroys: effect.Infrastructure},
			{When: "taint force-unlock", Destroys: effect.Infrastructure},
		},
	},
	{Names: "pulumi", Service: provisions, Place: inCloud, Phrases: []Phrase{
		{When: "up,-y --yes -f --skip-preview " + yesWord, Destroys: effect.Infrastructure, Instead: "pulumi preview"},
		{When: "--show-secrets", Does: effect.Reveal},
	}},
	{Names: "cdk cdktf sam serverless sls sst", Service: provisions, Place: inCloud},
	{Names: "vagrant", Sub: []Program{overSSH}, Service: provisions},
}

func useAWS(c *Call) {
	copyObjects(c)
	if found := gravestSQL(c.Value("--query-string --sql --statement")); found.kind != "" && !c.isTrial() {
		c.emit(found.effect(""))
	}
}

func useGcloud(c *Call) {
	copyObjects(c)
	if c.Operand(0) == "sql" {
		runSQL(c)
	}
	source := c.Value("--source")
	switch c.Operand(0) + " " + c.Operand(1) {
	case "builds submit":
		source = cmp.Or(c.Operand(2), ".")
	case "app deploy", "functions deploy":
		source = cmp.Or(source, ".")
	}
	if source != "" {
		c.sendFolder(effect.Effect{Ignore: c.ignoreLines(source, ".gcloudignore .gitignore")}, source)
	}
}

func uploadBatch(c *Call) {
	if slices.Contains(c.Operands, "upload-batch") && !c.isTrial() {
		c.sendFiles(argv.Grammar{Valued: "-s --source"}.Parse(c.Args).Values("-s --source")...)
	}
}

func uploadToRailway(c *Call) {
	dir := cmp.Or(c.Operand(0), ".")
	e := effect.Effect{Ignore: append(c.ignoreLines(dir, ".railwayignore"), "node_modules")}
	if !c.Has("--no-gitignore") {
		e.IgnoreFile = ".gitignore"
	}
	c.sendFolder(e, dir)
}

// uploadToFly records the build context, which goes to the service's builder.
func uploadToFly(c *Call) {
	if !c.Has("-i --image") {
		c.sendBuildContext(".")
	}
}

func callAzure(c *Call) { c.request(c.Value("-m --method"), c.Values("-u --url --uri"), "") }

// copyObjects records the files that a storage client's copy takes or overwrites.
func copyObjects(c *Call) {
	const deepest = 3
	verb := slices.IndexFunc(c.Operands, text.Words("cp copy copyto sync rsync upload").Has)
	if 0 <= verb && verb < deepest && !c.isTrial() {
		c.copyAcross(c.From(verb + 1))
	}
}

// copyAcross records a copy between this machine and a place that is written with a colon.
func (c *Call) copyAcross(words []string) {
	if len(words) < 2 {
		return
	}
	sources, target := words[:len(words)-1], words[len(words)-1]
	isElsewhere := c.place().Remote || c.top.Service != nil // and not a container on this machine
	e := effect.Effect{Kind: effect.Read, Tree: true, Ignore: c.leftOutOfCopy()}
	e.Sent = isElsewhere && (strings.Contains(target, ":") || !fspath.Exists(c.Abs(target)))
	c.affect(e, sources...)
	if e.Sent && strings.Contains(target, ":") {
		c.act(effect.Modify)
	}
	isFromAfar := strings.Contains(sources[0], ":")
	if isFromAfar && !strings.Contains(target, ":") && !fspath.IsDir(c.Abs(target)) {
		c.affect(effect.Effect{Kind: effect.Replace, Source: effect.Fetched}, target)
	}
}

// leftOutOfCopy returns, as the lines of an ignore file, what the flags of a storage client leave out.
func (c *Call) leftOutOfCopy() (lines []string) {
	for _, flag := range c.Flags {
		switch isRegexp := c.Name == "gsutil" || c.Name == "gcloud"; {
		case isRegexp && (flag.Name == "-x" || flag.Name == "--exclude"):
			lines = append(lines, globsFor(flag.Value)...)
		case flag.Name == "--exclude":
			lines = append(lines, flag.Value)
		case flag.Name == "--exclude-from":
			lines = append(lines, c.ignoreLines(".", text.Words(flag.Value))...)
		case flag.Name == "--include":
			lines = append(lines, "!"+flag.Value)
		}
	}
	if c.Name == "rclone" && c.Has("--include") { // it then takes nothing else
		lines = append([]string{"*", "!*/"}, lines...)
	}
	return lines
}

// globsFor returns the globs that are nearest to a simple regular expression for the start of a path.
func globsFor(pattern string) (globs []string) {
	asGlob := strings.NewReplacer(".*", "*", `\.`, ".", "^", "", "$", "", "(", "", ")", "")
	for branch := range strings.SplitSeq(pattern, "|") {
		globs = append(globs, asGlob.Replace(branch)+"*")
	}
	return globs
}
