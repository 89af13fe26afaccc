package undo_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"grapnel/internal/config"
	"grapnel/internal/sandbox"
	"grapnel/internal/undo"
	"grapnel/internal/undo/databasetest"
	"grapnel/internal/undo/datasource"
)

// A shop is a project whose .env names a database of its own.
type shop struct {
	*project
	*databasetest.Database
	config *config.Config
}

func newShop(t *testing.T, engine string) *shop {
	server := databasetest.Shared(t, engine)
	s := &shop{project: newProject(t), Database: server.Create(t), config: config.Default()}
	s.Box = s.With("PATH=" + s.Bin + ":/usr/bin:/bin")
	seed, err := os.ReadFile("testdata/" + engine + ".sql")
	s.Must(err)
	s.SQL(string(seed))
	s.Write(".env", "DATABASE_URL="+s.URL()+"\n")
	return s
}

func onBothEngines(t *testing.T, test func(t *testing.T, s *shop)) {
	t.Parallel()
	for _, engine := range []string{datasource.Postgres, datasource.MySQL} {
		t.Run(engine, func(t *testing.T) { test(t, newShop(t, engine)) })
	}
}

func (s *shop) store() undo.Store {
	store := s.project.store()
	store.Config = s.config
	return store
}

// around runs work between the hooks of a call, and returns what both found.
func (s *shop) around(work func(), named ...datasource.Source) (changes []*undo.Change, notices string) {
	s.t.Helper()
	call := undo.Call{Key: "task", Origin: undo.Origin{Session: "s1", Turn: 1, Tool: "Bash", Command: "task"}, Databases: named}
	before, err := s.store().Open(s.t.Context(), call, s.tick())
	s.Must(err)
	work()
	after, err := s.store().Close(s.t.Context(), "task", 0, s.tick())
	s.Must(err)
	return after.Own, strings.Join(append(before.Notices, after.Notices...), "\n")
}

func (s *shop) call(statements string) []*undo.Change {
	s.t.Helper()
	changes, notices := s.around(func() { s.SQL(statements) })
	if len(changes) == 0 {
		s.t.Fatalf("%s: no change was recorded\n%s", statements, notices)
	}
	return changes
}

func (s *shop) plan(force bool, changes ...*undo.Change) *undo.Plan {
	return s.store().Plan(s.t.Context(), undo.Request{Changes: changes, Force: force})
}

func (s *shop) carryOut(plan *undo.Plan) (*undo.Change, error) {
	return s.store().Restore(s.t.Context(), plan, plan.Changes[0].ID, s.tick())
}

func (s *shop) takeBack(force bool, changes ...*undo.Change) *undo.Change {
	s.t.Helper()
	plan := s.plan(force, changes...)
	if len(plan.Left) > 0 {
		s.t.Fatalf("left alone: %v", plan.Left)
	}
	undone, err := s.carryOut(plan)
	s.Must(err)
	return undone
}

func (s *shop) wantState(want []string) {
	s.t.Helper()
	got := s.State()
	only := func(a, b []string) []string {
		rest := slices.DeleteFunc(slices.Clone(a), func(line string) bool { return slices.Contains(b, line) })
		return rest[:min(len(rest), 4)]
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("%d lines, want %d\nextra: %.200q\nmissing: %.200q", len(got), len(want), only(got, want), only(want, got))
	}
}

func (s *shop) wantSQL(query, want string) {
	s.t.Helper()
	if got := s.SQL(query); got != want {
		s.t.Errorf("%s: got %q, want %q", query, got, want)
	}
}

// Each damage is taken back exactly, by the server's own dump. So are some of those undos.
func TestDatabaseComesBack(t *testing.T) {
	damages := map[string][][2]string{
		datasource.Postgres: {
			{"delete from users where id < 10", "orders 500 → 410 rows, users 50 → 41 rows, billing.invoices 20 → 12 rows"},
			{"update users set email = 'x' || email; update kinds set f = 1", "kinds changed (2 rows), users changed (50 rows)"},
			{"truncate visits, events, sightings restart identity", "visits 2 → 0 rows, events_a 1 → 0 rows, events_b 1 → 0 rows"},
			{"delete from sightings; delete from events", "events_a 1 → 0 rows, events_b 1 → 0 rows, sightings 1 → 0 rows"},
			{"alter table orders drop column note; create table coupons (code text)", "orders loses column note, coupons created (0 rows)"},
			{"alter type status rename value 'new' to 'open'", "orders changed (500 rows)"},
			{"drop trigger audited on users; drop index by_user; drop extension citext cascade", "kinds loses column name"},
			{"select setval('users_id_seq', 3)", "counters changed"},
			{"drop schema public, billing cascade; create schema public; create schema other", ""},
		},
		datasource.MySQL: {
			{"delete from users where id < 10", "orders 500 → 410 rows, users 51 → 41 rows"},
			{"update users set email = concat('x', email); update kinds set f = 1", "kinds changed (2 rows), users changed (51 rows)"},
			{"truncate visits; delete from plain", "visits 2 → 0 rows, plain 1 → 0 rows"},
			{"alter table orders drop column note; create table coupons (code text)", "orders loses column note, coupons created (0 rows)"},
			{"drop trigger audited; create index by_total on orders (total); drop function doubled; drop event nightly", "schema changed"},
			{"set foreign_key_checks = 0; drop view totals, large_totals; drop table users, orders, kinds; create table users (id int)", ""},
		},
	}
	onBothEngines(t, func(t *testing.T, s *shop) {
		s.takeBack(false, s.call("create table first_rebuild (id int)")...) // a server words some definitions anew, once
		whole := s.State()
		for i, damage := range damages[s.Engine] {
			changes := s.call(damage[0])
			if got := undo.Databases(changes...)[0].Detail(3); !strings.HasPrefix(got, damage[1]) {
				t.Errorf("%s: the summary is %q, want %q", damage[0], got, damage[1])
			}
			if isFirstOrLast := i == 0 || damage[1] == ""; isFirstOrLast {
				damaged := s.State()
				changes = []*undo.Change{s.takeBack(false, s.takeBack(false, changes...))}
				s.wantState(damaged)
			}
			s.takeBack(false, changes...)
			s.wantState(whole)
		}
		if changes, _ := s.around(func() { s.SQL("begin; insert into visits (page) values ('x'); rollback") }); len(changes) > 0 {
			t.Errorf("a call that changed no row left %v", undo.Databases(changes...))
		}
	})
}

func TestDroppedDatabaseComesBack(t *testing.T) {
	onBothEngines(t, func(t *testing.T, s *shop) {
		first := s.call("delete from visits where id = 1")
		changes, _ := s.around(func() { s.Outside("drop database " + s.Name) })
		sandbox.Contains(t, changes[0].Lost[0], s.Name+": dropped (")
		sandbox.Contains(t, fmt.Sprint(s.plan(true, first...).Left), "it no longer exists")
		undone := s.takeBack(false, changes...)
		whole := s.State()
		again := s.takeBack(false, undone)
		s.wantState(nil)
		s.takeBack(false, again)
		s.wantState(whole)
		s.takeBack(false, first...)
		s.wantSQL("select count(*) from visits; select count(*) from orders", "2\n500")
	})
}

// connected starts a client that stays, as an application does.
func (s *shop) connected() *dialogue {
	client := s.Client()
	cmd := exec.Command(client.Args[0], client.Args[1:]...)
	cmd.Env = client.Env
	return startDialogue(s.t, cmd)
}

// A transaction that began before one call and commits in the next moves no counter that statistics would show.
func TestChangeOfConnectedApplicationIsSeen(t *testing.T) {
	onBothEngines(t, func(t *testing.T, s *shop) {
		app := s.connected()
		app.ask("begin; update orders set total = 7 where id = 1; select 1;")
		if changes, notices := s.around(func() {}); len(changes) > 0 || notices != "" {
			t.Fatalf("before the commit: %v %s", changes, notices)
		}
		changes, _ := s.around(func() { app.ask("commit; select 1;") })
		s.wantSummary(changes, s.Name+": orders changed (500 rows)")
		for range 3 { // in one second, and with the same sum of values
			changes = append(changes, s.call("update orders set total = 5 - total where id in (2, 3)")...)
		}
		s.takeBack(false, changes...)
		app.want("select sum(total * id) from orders where id <= 3;", "14.00")
	})
}

func TestLaterWritesToDatabase(t *testing.T) {
	onBothEngines(t, func(t *testing.T, s *shop) {
		changes, _ := s.around(func() {
			s.SQL("alter table orders drop column note")
			s.Write("migrations/2.sql", "up", "app.py", "code")
		})
		s.SQL("insert into visits (page) values ('/later')")
		undone := s.takeBack(false, changes...)
		s.wantSQL("select count(note) from orders; select count(*) from visits", "500\n3")
		s.takeBack(false, undone)

		s.SQL("insert into orders (user_id, total) values (1, 1)")
		plan := s.plan(false, changes...)
		if !plan.Empty() || plan.Left[0] != (undo.Left{Path: "database " + s.Name + " (orders)", Reason: undo.Collides}) {
			t.Fatalf("steps %v, left %v", plan.Steps, plan.Left)
		}
		s.SQL("create table later (id int); insert into later values (1)")
		later := s.State()
		forced := s.takeBack(true, changes...)
		s.wantSQL("select count(*) from orders", "500")
		s.takeBack(false, forced)
		s.wantSQL("select count(*) from orders; select * from later", "501\n1")
		if s.Engine == datasource.MySQL {
			s.wantState(later)
		}
		s.wantFile("migrations/2.sql", "up")
	})
}

func TestRowsThatLaterRowsReferToStay(t *testing.T) {
	onBothEngines(t, func(t *testing.T, s *shop) {
		changes, _ := s.around(func() {
			s.SQL("insert into users (id, email) values (99, 'new@example.com')")
			s.Write("app.py", "code")
		})
		s.SQL("insert into orders (user_id, total) values (99, 1)")
		later := s.State()
		undone, err := s.carryOut(s.plan(false, changes...))
		sandbox.Contains(t, fmt.Sprint(err), s.Name, "later rows in orders", "--force")
		if undone != nil || len(s.store().IDs()) != 1 {
			t.Errorf("a restore that did nothing is on record")
		}
		s.wantState(later)
		s.wantFile("app.py", "code")
		s.takeBack(true, changes...)
		s.wantSQL("select count(*) from users where id = 99; select count(*) from orders", "0\n501")
	})
}

func TestWriteAfterThePlanIsNotLost(t *testing.T) {
	onBothEngines(t, func(t *testing.T, s *shop) {
		changes := s.call("delete from visits")
		plan, forced := s.plan(false, changes...), s.plan(true, changes...)
		s.SQL("insert into visits (page) values ('/later')")
		if _, err := s.carryOut(plan); !errors.Is(err, undo.ErrStale) {
			t.Fatalf("got %v", err)
		}
		undone, err := s.carryOut(forced)
		s.Must(err)
		s.takeBack(false, undone)
		s.wantSQL("select page from visits", "/later")
	})
}

// A forced plan overwrites later rows, but it has no schema from which to make the database again.
func TestDatabaseDroppedAfterThePlanMakesItStale(t *testing.T) {
	s := newShop(t, datasource.Postgres)
	changes := s.call("delete from visits")
	plans := []*undo.Plan{s.plan(false, changes...), s.plan(true, changes...)}
	s.Outside("drop database " + s.Name)
	for i, plan := range plans {
		if _, err := s.carryOut(plan); !errors.Is(err, undo.ErrStale) {
			t.Errorf("plan %d: got %v", i, err)
		}
	}
	s.wantState(nil)
}

// MySQL cannot roll a definition back, so a restore that is cut off leaves tables empty or gone.
func TestRestoreThatIsCutOffLosesNothing(t *testing.T) {
	for _, ending := range []string{"finished", "reversed"} {
		t.Run(ending, func(t *testing.T) {
			s := newShop(t, datasource.MySQL)
			whole := s.State()
			changes := s.call("alter table orders drop column note; create index by_id on visits (id); drop function doubled")
			damaged := s.State()
			plan := s.plan(false, changes...)
			// Rows go in under a lock on every table. This reader has the restore wait there, with its new tables empty.
			app := s.connected()
			app.ask("begin; select count(*) from kinds;")
			type result struct {
				undone *undo.Change
				err    error
			}
			ended := make(chan result, 1)
			go func() {
				undone, err := s.carryOut(plan)
				ended <- result{undone, err}
			}()
			const waiting = "select coalesce(max(id), 0) from information_schema.processlist " +
				"where db = database() and info like 'lock tables%write';"
			id := "0"
			for id == "0" && len(ended) == 0 {
				id = app.ask(waiting)
			}
			app.ask("kill " + id + "; commit; select 1;")
			cut := <-ended
			if s.wantSQL("select count(*) from visits", "0"); cut.err == nil || cut.undone == nil {
				t.Fatalf("got %v and %v", cut.undone, cut.err)
			}
			if ending == "finished" {
				s.takeBack(false, changes...)
				s.wantState(whole)
			} else {
				s.takeBack(false, cut.undone)
				s.wantState(damaged)
			}
		})
	}
}

func TestMariaDBSequenceComesBack(t *testing.T) {
	s := newShop(t, datasource.MySQL)
	if !strings.Contains(s.SQL("select version()"), "MariaDB") {
		t.Skip("MySQL has no sequences")
	}
	s.SQL("create sequence ids nocache; create table notes (id int primary key default nextval(ids)); insert into notes values (), ()")
	s.takeBack(false, s.call("delete from notes")...)
	changes, _ := s.around(func() { s.Outside("drop database " + s.Name) })
	s.takeBack(false, changes...)
	s.wantSQL("insert into notes values (); select group_concat(id) from notes", "1,2,3")
}

func TestTablePastTheLimit(t *testing.T) {
	onBothEngines(t, func(t *testing.T, s *shop) {
		s.limits.MaxMegabytes = 8
		s.SQL("create table big (id int primary key, filler text); insert into big select id, repeat(md5(note), 100) from orders")
		changes, notices := s.around(func() { s.SQL("alter table orders drop column note") })
		sandbox.Contains(t, notices, "big (too large)", "1 MB")
		s.takeBack(false, changes...)
		s.wantSQL("select count(note) from orders; select count(filler) from big", "500\n500")

		changes = s.call("drop table big; delete from visits")
		sandbox.Contains(t, fmt.Sprint(changes[0].UnsavedTables()), "table big of "+s.Name)
		if plan := s.plan(false, changes...); !plan.Empty() || plan.Left[0].Reason != undo.RowsNotSaved {
			t.Errorf("left %v", plan.Left)
		}
	})
}

func TestSavedTablesOutliveASweep(t *testing.T) {
	s := newShop(t, datasource.Postgres)
	s.Must(s.store().SaveDatabases(t.Context(), s.tick()))
	s.around(func() {})
	s.now = s.now.Add(48 * time.Hour)
	s.store().Expire(t.Context(), s.now)
	s.takeBack(false, s.call("delete from orders")...)
	s.wantSQL("select count(*) from orders", "500")
}

func TestDatabaseUnderTwoAddresses(t *testing.T) {
	s := newShop(t, datasource.Postgres)
	bySocket := datasource.Source{Engine: s.Engine, Host: s.Dir, Port: s.Port, User: databasetest.User, Name: s.Name}
	changes, notices := s.around(func() { s.SQL("delete from visits") }, bySocket)
	s.wantSummary(changes, s.Name+": visits 2 → 0 rows")
	s.takeBack(false, changes...)
	if s.wantSQL("select count(*) from visits", "2"); notices != "" {
		t.Error(notices)
	}
}

func TestEngineIsGuessed(t *testing.T) {
	onBothEngines(t, func(_ *testing.T, s *shop) {
		s.Write(".env", fmt.Sprintf("DB_HOST=localhost\nDB_PORT=%d\nDB_NAME=%s\nDB_USER=%s\nDB_PASS=%s\n",
			s.Port, s.Name, databasetest.User, databasetest.Password))
		s.wantSummary(s.call("delete from visits"), s.Name+": visits 2 → 0 rows")
	})
}

// A lock that outlasts the call hides what it did, until the next look.
func TestLossDuringOutageIsKept(t *testing.T) {
	s := newShop(t, datasource.Postgres)
	app := s.connected()
	changes, notices := s.around(func() {
		s.SQL("delete from visits")
		app.ask("begin; lock table orders; select 1;")
	})
	sandbox.Contains(t, notices, "keeps a table locked")
	app.ask("commit; select 1;")
	later, notices := s.around(func() {})
	sandbox.Contains(t, notices, "visits 2 → 0 rows", "grapnel undo 1")
	change, err := s.store().Get("1")
	if s.Must(err); len(changes)+len(later) > 0 || change.Certainty != undo.Between {
		t.Errorf("it was laid to a call")
	}
	s.takeBack(false, change)
	s.wantSQL("select count(*) from visits", "2")
}

func TestServerThatDoesNotAnswer(t *testing.T) {
	s := &shop{project: newProject(t), Database: databasetest.Start(t, datasource.Postgres).Create(t), config: config.Default()}
	s.Box = s.With("PATH=" + s.Bin + ":/usr/bin:/bin")
	s.Write(".env", "DATABASE_URL="+s.URL())
	thaw := s.Freeze()
	defer thaw()
	changes, notices := s.around(func() { s.Write("a.txt", "a") })
	sandbox.Contains(t, notices, s.Name, "does not answer in time")
	if len(changes) != 1 {
		t.Errorf("the call's files were not recorded")
	}
	thaw()
	s.Must(s.store().SaveDatabases(t.Context(), s.tick()))
	s.wantSummary(s.call("create table later (id int)"), s.Name+": later created (0 rows)")
}

func TestDatabasesThatAreNotCovered(t *testing.T) {
	s := newShop(t, datasource.Postgres)
	tunnel, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	s.Must(err)
	defer tunnel.Close()
	url := s.URL()
	for _, c := range []struct{ env, reason string }{
		{"APP_ENV=production\nDATABASE_URL=" + url, "marked as production"},
		{"TEST_DATABASE_URL=" + url, "for tests"},
		{"DATABASE_URL=" + strings.Replace(url, "127.0.0.1", "db.invalid", 1), "on another machine"},
		{"DATABASE_URL=" + strings.Replace(url, databasetest.Password, "wrong-Pw7", 1), "refuses the login"},
		{"DATABASE_URL=postgres://" + tunnel.Addr().String() + "/shop", "may lead to another machine"},
	} {
		s.Write(".env", c.env)
		s.SQL("insert into visits (page) values ('x')")
		changes, notices := s.around(func() { s.SQL("delete from visits") })
		coverage := fmt.Sprint(s.store().DatabaseCoverage(t.Context()))
		sandbox.Contains(t, coverage+notices, c.reason, "!Pw7")
		if len(changes) > 0 {
			t.Errorf("%s: it was saved", c.reason)
		}
		records, _ := filepath.Glob(s.Workspace().ProjectState().Path("databases/servers/*"))
		for _, record := range records {
			sandbox.Contains(t, s.Read(record), "!Pw7")
		}
	}
	s.Must(tunnel.SetDeadline(time.Now().Add(10 * time.Millisecond)))
	if _, err := tunnel.Accept(); err == nil {
		t.Error("the tunnel was connected to")
	}
	s.Write(".env", "DATABASE_URL="+url)
	s.config.Database.Undo = false
	if changes, _ := s.around(func() { s.SQL("delete from orders") }); len(changes) > 0 {
		t.Error("database.undo = false was ignored")
	}
}

// No container engine is needed: a script stands in for Docker, and runs the real dump tool.
func TestDumpToolInContainer(t *testing.T) {
	s := newShop(t, datasource.MySQL)
	tool := filepath.Join(s.Bin, "mysqldump")
	s.Write("~/bin/docker", fmt.Sprintf(`#!/bin/sh
echo "$*" >> "$HOME/docker.log"
case $1 in
context) echo unix:///run/docker.sock ;;
ps) echo "c0ffee mariadb:11 0.0.0.0:%d->3306/tcp" ;;
exec)
	while [ "$1" != --port=3306 ]; do shift; done
	shift
	exec %s --no-defaults --protocol=tcp --host=127.0.0.1 --port=%[1]d "$@" ;;
esac
`, s.Port, tool), "bin/mysqldump", "#!/bin/sh\n: > \"$HOME/ran\"\n")
	s.Must(errors.Join(os.Chmod(s.Path("~/bin/docker"), 0o755), os.Chmod(s.Path("bin/mysqldump"), 0o755)))
	s.Box = s.With("PATH=" + s.Path("bin"))
	_, notices := s.around(func() {})
	sandbox.Contains(t, notices, "install the client programs of M")
	s.Box = s.With("PATH=" + s.Path("bin") + ":" + s.Path("~/bin"))
	s.takeBack(false, s.call("drop table visits")...)
	s.wantSQL("select count(*) from visits", "2")
	sandbox.Contains(t, s.Read("~/docker.log"), "exec --env MYSQL_PWD c0ffee m", "!"+databasetest.Password)
	if s.Exists("~/ran") {
		t.Error("the project's own program ran")
	}
}
