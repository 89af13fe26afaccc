package datasource

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/secret"
)

// readCompose returns the databases of the services that publish their port. An override adds to the main file.
func readCompose(file string, around Variables) (sources []Source) {
	own := services(file)
	var main map[string]tree
	if strings.Contains(file, ".override.") {
		main = services(strings.Replace(file, ".override.", ".", 1))
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		var c container
		c.add(main[name], fspath.Dir(file), around)
		c.add(own[name], fspath.Dir(file), around)
		for _, s := range c.logins() {
			if s.Host, s.Port = c.published(s.PortOrDefault()); s.Port != 0 {
				s.Variable = name
				sources = append(sources, s)
			}
		}
	}
	return sources
}

func services(file string) map[string]tree {
	for _, document := range documents(fspath.ReadSettings(file)) {
		return document.fields["services"].fields
	}
	return nil
}

// A container is a service of Compose, with its variables filled in.
type container struct {
	image string
	env   Variables
	ports []string // each as [[address:]published:]target
}

func (c *container) add(service tree, dir string, around Variables) {
	c.image = cmp.Or(around.Expand(service.fields["image"].scalar), c.image)
	files := service.fields["env_file"]
	for _, file := range slices.Concat(files.items, []tree{files}) {
		if name := cmp.Or(file.scalar, file.fields["path"].scalar); name != "" {
			env, _ := secret.ReadDotenv(fspath.Abs(dir, name)) // it may be optional
			c.env = Variables(env.Values).over(c.env)
		}
	}
	env := Variables{}
	service.fields["environment"].addTo(env, "")
	for _, item := range service.fields["environment"].items {
		name, value, _ := strings.Cut(item.scalar, "=")
		env[name] = value
	}
	for name, value := range env {
		env[name] = cmp.Or(around.Expand(value), around[name])
	}
	c.env = env.over(c.env)
	for _, port := range service.fields["ports"].items {
		long := port.fields["host_ip"].scalar + ":" + port.fields["published"].scalar + ":" + port.fields["target"].scalar
		c.ports = append(c.ports, strings.TrimSuffix(around.Expand(cmp.Or(port.scalar, long)), "/tcp"))
	}
}

// logins returns the database that the official images make of their variables, once for each of its users.
func (c *container) logins() []Source {
	mysql := func(name string) string { return cmp.Or(c.env["MARIADB_"+name], c.env["MYSQL_"+name]) }
	switch engine := engineIn(c.image); {
	case engine == Postgres || c.image == "" && c.env["POSTGRES_PASSWORD"] != "":
		user := cmp.Or(c.env["POSTGRES_USER"], "postgres")
		name := cmp.Or(c.env["POSTGRES_DB"], user)
		return []Source{{Engine: Postgres, User: user, Password: c.env["POSTGRES_PASSWORD"], Name: name}}
	case mysql("DATABASE") == "" || engine != MySQL && c.image != "":
		return nil
	}
	name := mysql("DATABASE")
	logins := []Source{{Engine: MySQL, User: "root", Password: mysql("ROOT_PASSWORD"), Name: name}}
	if mysql("USER") != "" {
		logins = append(logins, Source{Engine: MySQL, User: mysql("USER"), Password: mysql("PASSWORD"), Name: name})
	}
	return logins
}

// published returns where a port of the container can be reached. The port is 0 if it is not published, or at random.
func (c *container) published(target int) (host string, port int) {
	for _, mapping := range c.ports {
		outside, inside := Source{}, Source{}
		colon := strings.LastIndexByte(mapping, ':')
		inside.SetPort(mapping[colon+1:])
		if colon < 0 || inside.Port != target {
			continue
		}
		if strings.Contains(mapping[:colon], ":") {
			outside.setHost(mapping[:colon])
		} else {
			outside.SetPort(mapping[:colon])
		}
		return cmp.Or(outside.Host, "localhost"), outside.Port
	}
	return "", 0
}
