package dbdriver

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"

	"grapnel/internal/undo/database"
	"grapnel/internal/undo/datasource"
)

// How long a server has to let us in. One that was too slow the last time must not slow every call.
const (
	patience   = 2 * time.Second
	impatience = 40 * time.Millisecond
)

// An endpoint is where a server on this machine listens. Nothing else is ever dialled.
type endpoint struct {
	socket  string // its path, or "" for TCP
	address netip.Addr
	port    int
}

func (e endpoint) String() string {
	return cmp.Or(e.socket, net.JoinHostPort(e.address.String(), strconv.Itoa(e.port)))
}

func (e endpoint) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	network := "tcp"
	if e.socket != "" {
		network = "unix"
	}
	return (&net.Dialer{}).DialContext(ctx, network, e.String())
}

// A client is what the engines for servers have in common.
type client struct {
	session
	login   datasource.Source
	at      endpoint
	project string // a folder from which no dump tool is run: looking must not run a repository's code
}

// connect logs in with the first of a server's logins that works, and moves that to the front.
// Each attempt may take as long as wait.
func connect(ctx context.Context, server *database.Server, project string, wait time.Duration) (engine, error) {
	var refusal error
	for i, login := range server.Logins {
		login.Engine = cmp.Or(login.Engine, server.Engine)
		for _, place := range placesOf(login) {
			db, err := connectAt(ctx, server, client{session{ctx: ctx}, login, place, project}, wait)
			if err == nil {
				worked := server.Logins[i]
				server.Logins = slices.Insert(slices.Delete(server.Logins, i, i+1), 0, worked)
				return db, nil
			}
			switch failure := failureOf(err); failure.Cause {
			case database.Down:
			case database.Refused:
				refusal = cmp.Or(refusal, err)
			default:
				return nil, failure
			}
		}
	}
	return nil, cmp.Or(refusal, errDown)
}

// placesOf returns where a login's driver would look for its server. An address that is not valid means localhost.
func placesOf(login datasource.Source) (places []endpoint) {
	if !login.IsLocal() {
		return nil
	}
	port := login.PortOrDefault()
	if port == 0 && !datasource.IsSocket(login.Host) {
		return []endpoint{{port: 5432}, {port: 3306}}
	}
	postgresSocket := "/.s.PGSQL." + strconv.Itoa(port)
	address, _ := netip.ParseAddr(login.Host)
	if address.IsUnspecified() {
		address = netip.Addr{}
	}
	tcp := endpoint{address: address.Unmap(), port: port}
	switch isFolder := login.Engine == datasource.Postgres && !strings.HasSuffix(login.Host, postgresSocket); {
	case datasource.IsSocket(login.Host) && isFolder:
		return []endpoint{{socket: login.Host + postgresSocket, port: port}}
	case datasource.IsSocket(login.Host):
		return []endpoint{{socket: login.Host, port: port}}
	case login.Engine == datasource.Postgres && login.Host == "":
		return []endpoint{
			{socket: "/var/run/postgresql" + postgresSocket, port: port}, {socket: "/tmp" + postgresSocket, port: port}, tcp,
		}
	case login.Engine == datasource.MySQL && port == 3306 && !address.IsValid():
		return []endpoint{tcp, {socket: "/var/run/mysqld/mysqld.sock"}, {socket: "/tmp/mysql.sock"}}
	}
	return []endpoint{tcp}
}

func connectAt(ctx context.Context, server *database.Server, c client, wait time.Duration) (db engine, err error) {
	if c.at, server.Listener, err = vet(ctx, c.at, server.Listener); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	if c.login.Engine == "" {
		c.login.Engine = guessEngine(ctx, c.at)
	}
	if c.login.User == "" {
		if account, err := user.Current(); err == nil {
			c.login.User = account.Username
		}
	}
	if c.login.Engine == datasource.MySQL {
		db, err = openMySQL(ctx, c)
	} else {
		db, err = openPostgres(ctx, c)
	}
	_, cannotDial := errors.AsType[*net.OpError](err)
	switch {
	case err == nil:
		server.Engine = c.login.Engine
		return db, nil
	case ctx.Err() != nil || errors.Is(err, os.ErrDeadlineExceeded):
		return nil, fail(database.Slow, "its server does not answer in time")
	case cannotDial:
		return nil, errDown
	}
	return nil, err
}

// guessEngine goes by who speaks first: MySQL greets a client, and PostgreSQL waits for one.
func guessEngine(ctx context.Context, place endpoint) string {
	conn, err := place.dial(ctx, "", "")
	if err != nil {
		return datasource.Postgres // logging in says what is wrong
	}
	defer conn.Close()
	deadline, _ := ctx.Deadline()
	_ = conn.SetReadDeadline(time.Now().Add(time.Until(deadline) / 8))
	if _, err := conn.Read(make([]byte, 1)); err == nil {
		return datasource.MySQL
	}
	return datasource.Postgres
}
