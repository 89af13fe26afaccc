package guard

import (
	"grapnel/internal/rule"
	"grapnel/internal/text"
)

// A service is a CLI whose subcommands say what it does: a destructive verb
// among its first words decides, unless a harmless one comes before it.
type service struct {
	rule     string
	programs text.Words
	depth    int        // how many words may be subcommands
	verbs    text.Words // destructive here, besides destructiveVerbs
	local    text.Words // subcommands that manage only the CLI's own settings
}

const (
	// strongVerbs count even for a program that no table knows.
	strongVerbs      text.Words = "delete destroy purge terminate drop wipe"
	destructiveVerbs            = strongVerbs + " del remove rm rb prune flush truncate erase uninstall deregister deletefile nuke"
	harmlessVerbs    text.Words = `list ls get describe show view status help create add put set update edit info cp copy browse
		inspect cat diff check test download upload login plan preview comment clone generate new wait`
)

var services = []service{
	{rule: rule.Cloud, programs: "aws awslocal", depth: 2, verbs: "deletion close"},
	{rule: rule.Cloud, programs: "gcloud az oci ibmcloud aliyun openstack", depth: 5, local: "config components extension auth"},
	{rule: rule.Cloud, programs: "doctl linode-cli hcloud scw vultr-cli civo exo bq gsutil azcopy s3cmd s5cmd b2 mc", depth: 4, local: "alias context auth"},
	{rule: rule.Cloud, programs: "heroku fly flyctl vercel netlify railway wrangler firebase render amplify dokku", depth: 3, verbs: "reset down", local: "plugins"},
	{rule: rule.Cloud, programs: "gh glab tea stripe twilio sentry-cli algolia auth0 databricks modal ldcli", depth: 3, verbs: "clear", local: "alias extension config auth"},
	{rule: rule.Cloud, programs: "restic borg kopia velero rclone duplicity tmutil", depth: 2, verbs: "forget cleanup"},
	{rule: rule.Cloud, programs: "nats rpk rabbitmqctl rabbitmqadmin pulsar-admin confluent celery", depth: 3, verbs: "reset forget rmr", local: "context"},
	{rule: rule.Cloud, programs: "vault bao op doppler infisical bw pass gopass consul", depth: 3, verbs: "disable revoke"},
	{rule: rule.Database, programs: "supabase neonctl neon pscale turso atlas influx etcdctl mysqladmin mariadb-admin", depth: 3, verbs: "reset"},
	{rule: rule.Cluster, programs: "kubectl oc helm helmfile", depth: 1, verbs: "drain"},
	{rule: rule.Cluster, programs: "eksctl kops kind k3d minikube argocd flux istioctl kubeadm nomad skaffold", depth: 2, verbs: "reset"},
	{rule: rule.Infrastructure, programs: "terraform tofu terragrunt pulumi cdk cdktf sam serverless sls sst vagrant", depth: 2, verbs: "down", local: "plugin config box"},
	{rule: rule.Registry, programs: "crane skopeo regctl oras", depth: 2},
	{rule: rule.Container, programs: "lxc incus multipass colima limactl virsh", depth: 2, verbs: "undefine"},
}

// A phrase is a destructive call that its verb does not give away. Each of
// its words must be among the arguments, in any letter case.
type phrase struct {
	rule     string
	programs text.Words
	words    []text.Words
	unless   text.Words
}

const (
	engines text.Words = "docker podman nerdctl"
	php     text.Words = "php artisan sail console symfony"
)

var phrases = []phrase{
	{rule: rule.Container, programs: engines, words: []text.Words{"volume", "rm remove prune"}},
	{rule: rule.Container, programs: engines, words: []text.Words{"system container", "prune reset"}},
	{rule: rule.Container, programs: engines, words: []text.Words{"image", "prune", "-a --all"}},
	{rule: rule.Container, programs: engines + " docker-compose podman-compose", words: []text.Words{"down rm", "-v --volumes"}},
	{rule: rule.Container, programs: engines, words: []text.Words{"rm rmi", unknownWord}},
	{rule: rule.Cluster, programs: engines, words: []text.Words{"stack service secret", "rm remove"}},
	{rule: rule.Cluster, programs: "kubectl oc", words: []text.Words{"apply replace", "--prune --force"}, unless: "--force-conflicts"},

	{rule: rule.Infrastructure, programs: "terraform tofu terragrunt", words: []text.Words{"apply", "-auto-approve --auto-approve -destroy"}},
	{rule: rule.Infrastructure, programs: "terraform tofu terragrunt", words: []text.Words{"taint force-unlock"}},
	{rule: rule.Infrastructure, programs: "pulumi", words: []text.Words{"up", "-y --yes -f --skip-preview"}},

	{rule: rule.Cloud, programs: "aws gsutil gcloud azcopy mc s3cmd s5cmd b2", words: []text.Words{
		"sync rsync mirror", "--delete -d --remove --delete-destination --delete-unmatched-destination-objects --delete-removed",
	}},
	{rule: rule.Cloud, programs: "rclone", words: []text.Words{"sync"}, unless: "-n"},
	{rule: rule.Cloud, programs: "kafka-topics kafka-consumer-groups kafka-acls kafka-configs", words: []text.Words{"--delete --delete-offsets --remove"}},
	{rule: rule.Cloud, programs: "kafka-consumer-groups", words: []text.Words{"--reset-offsets", "--execute"}},
	{rule: rule.Cloud, programs: "kafka-delete-records aws-nuke cloud-nuke"},
	{rule: rule.Cloud, programs: "gitlab-rake gitlab-backup", words: []text.Words{"gitlab:backup:restore restore"}},

	{rule: rule.Database, programs: "dropdb dropuser pg_dropcluster pg_resetwal"},
	{rule: rule.Database, programs: "pg_restore mongorestore mongoimport", words: []text.Words{"--clean --drop"}},
	{rule: rule.Database, programs: redisClients, words: []text.Words{"flushall flushdb shutdown"}, unless: "get set keys help exists"},
	{rule: rule.Database, programs: redisClients, words: []text.Words{"del unlink", unknownWord}},
	{rule: rule.Database, programs: "prisma drizzle-kit", words: []text.Words{"reset --force-reset --accept-data-loss drop --force"}},
	{rule: rule.Database, programs: "rails rake", words: []text.Words{
		"db:drop db:drop:all db:reset db:purge db:schema:load db:migrate:reset db:truncate_all db:seed:replant",
	}, unless: "rails_env=test"},
	{rule: rule.Database, programs: "python python3", words: []text.Words{"manage.py ./manage.py", "flush reset_db zero"}},
	{rule: rule.Database, programs: "manage.py django-admin django", words: []text.Words{"flush reset_db zero"}},
	{rule: rule.Database, programs: php, words: []text.Words{"migrate:fresh migrate:reset migrate:refresh db:wipe doctrine:database:drop doctrine:schema:drop"}},
	{rule: rule.Database, programs: "mix", words: []text.Words{"ecto.drop ecto.reset"}},
	{rule: rule.Database, programs: "sequelize sequelize-cli typeorm mikro-orm", words: []text.Words{"db:drop db:migrate:undo:all schema:drop schema:fresh"}},
	{rule: rule.Database, programs: "knex", words: []text.Words{"migrate:rollback", "--all"}},
	{rule: rule.Database, programs: "alembic flask", words: []text.Words{"downgrade", "base"}},
	{rule: rule.Database, programs: "flyway liquibase dbmate goose migrate", words: []text.Words{"clean dropall drop-all drop reset"}},
	{rule: rule.Database, programs: "dotnet diesel sqlx wp", words: []text.Words{"database db", "drop reset clean"}},

	{rule: rule.Registry, programs: "npm pnpm yarn", words: []text.Words{"unpublish"}},
	{rule: rule.Registry, programs: "cargo gem", words: []text.Words{"yank"}, unless: "--undo"},
	{rule: rule.Registry, programs: "dotnet", words: []text.Words{"nuget", "delete"}},
	{rule: rule.GitHistory, programs: "bfg git-filter-repo", unless: "--analyze"},

	{rule: rule.Disk, programs: "lvremove vgremove pvremove lvreduce diskpart format-volume clear-disk remove-partition initialize-disk"},
	{rule: rule.Disk, programs: "lvm", words: []text.Words{"lvremove vgremove pvremove lvreduce"}},
	{rule: rule.Disk, programs: "zpool zfs", words: []text.Words{"destroy labelclear"}, unless: "-n"},
	{rule: rule.Disk, programs: "diskutil", words: []text.Words{"erasedisk erasevolume zerodisk randomdisk secureerase partitiondisk reformat deletevolume deletecontainer"}},
	{rule: rule.Disk, programs: "cryptsetup mdadm nvme hdparm", words: []text.Words{"luksformat lukserase erase --zero-superblock --create format sanitize --security-erase"}},
	{rule: rule.Disk, programs: "badblocks", words: []text.Words{"-w"}},
	{rule: rule.Disk, programs: "btrfs", words: []text.Words{"subvolume device", "delete remove"}},

	{rule: rule.HaltMachine, programs: "shutdown reboot halt poweroff stop-computer restart-computer killall5", unless: "-c"},
	{rule: rule.HaltMachine, programs: "init telinit", words: []text.Words{"0 6"}},
	{rule: rule.DeleteOutside, programs: "userdel deluser", words: []text.Words{"-r --remove --remove-home"}},
	{rule: rule.HaltMachine, programs: "systemctl", words: []text.Words{"poweroff reboot halt"}},

	{rule: rule.OwnConfig, programs: "grapnel", words: []text.Words{"trust"}, unless: "explain lesson --show"},
	{rule: rule.OwnConfig, programs: "claude", words: []text.Words{"plugin plugins", "disable uninstall remove rm"}},
}

// Programs whose arguments are data or local matters, whatever verbs they hold.
const plainPrograms text.Words = `echo printf man info help which type whereis apropos tldr ls ll tree cd pushd stat file du touch mkdir rmdir
	rm cp mv ln cat head tail less wc sort diff grep egrep fgrep rg ag ack sed awk jq yq find fd locate test [ read export say logger
	git hg svn jj tmux screen make just task rake ninja cmake bazel gradle gradlew mvn go cargo dotnet npm npx pnpm yarn bun deno node
	python python3 ruby perl php java pytest jest vitest mocha tox pip pip3 uv poetry conda brew apt apt-get dnf yum gem bundle composer
	sh bash zsh vim nvim nano code open docker podman nerdctl docker-compose rails grapnel claude pkill pgrep killall defaults xcrun
	redis-cli valkey-cli curl wget tar zip unzip truncate tee chmod chown basename dirname ip`
