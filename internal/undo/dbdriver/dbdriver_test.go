package dbdriver

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"testing"

	"grapnel/internal/sandbox"
	"grapnel/internal/undo/database"
	"grapnel/internal/undo/datasource"
)

// The worker's saving and restoring are tested with real servers, through package undo.

func show(found []listener) (shown []string) {
	for _, l := range found {
		shown = append(shown, fmt.Sprint(l.address, l.programs()))
	}
	return shown
}

func TestParseLsof(t *testing.T) {
	got := show(parseLsof("p71\ncpostgres\nf7\nd0xa\nn[::1]:5432\nf8\nd0xb\nn127.0.0.1:5432\np9\ncssh\nf5\nd0xc\nn*:5432\n"))
	if want := []string{"::1 [postgres]", "127.0.0.1 [postgres]", "0.0.0.0 [ssh]"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestParseNetstat(t *testing.T) {
	const out = "Aktive Verbindungen\r\n\r\n" +
		"  TCP    0.0.0.0:5432      0.0.0.0:0         ABHÖREN       71\r\n" +
		"  TCP    0.0.0.0:15432     0.0.0.0:0         ABHÖREN       72\r\n" +
		"  TCP    127.0.0.1:5432    127.0.0.1:50000   HERGESTELLT   73\r\n" +
		"  TCP    [::1]:5432        [::]:0            ABHÖREN       74\r\n"
	if got, want := show(parseNetstat(out, 5432, strconv.Itoa)), []string{"0.0.0.0 [71]", "::1 [74]"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOnlyServersAndContainersMayHoldASocket(t *testing.T) {
	for program, isServer := range map[string]bool{
		"postgres": true, "mysqld.exe": true, "docker-proxy": true, "OrbStack Helper": true, "gvproxy": true,
		"ssh": false, "kubectl": false, "cloud-sql-proxy": false, "pgbouncer": false, "python3": false,
	} {
		held := listener{programs: func() []string { return []string{"postgres", program} }}
		err := examine(t.Context(), endpoint{socket: "socket"}, []listener{held})
		if isServer != (err == nil) {
			t.Errorf("%s: %v", program, err)
		}
	}
}

func TestSocketOfAnotherProgramIsNotDialled(t *testing.T) {
	sandbox.NeedUnix(t, "it listens on a socket in the file system")
	dir := sandbox.New(t).Home
	tunnel, err := net.Listen("unix", dir+"/s")
	if err != nil {
		t.Skip(err) // the path is too long
	}
	defer tunnel.Close()
	server := &database.Server{Logins: []datasource.Source{{Engine: datasource.MySQL, Host: dir + "/s", Name: "shop"}}}
	if _, err := connect(t.Context(), server, "", patience); database.CauseOf(err) != database.Elsewhere {
		t.Errorf("got %v", err)
	}
}

func TestNoPlaceIsOnAnotherMachine(t *testing.T) {
	for _, host := range []string{"db.invalid", "192.0.2.1", "//server/share", "/tmp,db.invalid"} {
		for _, engine := range []string{datasource.Postgres, ""} {
			if places := placesOf(datasource.Source{Engine: engine, Host: host}); len(places) > 0 {
				t.Errorf("%s: %v", host, places)
			}
		}
	}
}

func TestKindsOfPostgresEntries(t *testing.T) {
	if !(entry{kind: "ROW SECURITY"}).followsRows() {
		t.Error("row security would keep the rows from being loaded")
	}
	if !(entry{kind: "FOREIGN DATA WRAPPER"}).mayRemain() {
		t.Error("a wrapper of another role would fail the restore")
	}
}

func TestObjectsOfMySQLDump(t *testing.T) {
	const dump = "CREATE DATABASE /*!32312 IF NOT EXISTS*/ `shop`;\nUSE `shop`;\n" +
		"CREATE TABLE `a ``view` (\n  `id` int\n);\n" +
		"/*!50003 SET sql_mode              = 'ANSI' */ ;\nDELIMITER ;;\n" +
		"/*!50003 CREATE*/ /*!50017 DEFINER=`table x`@`%`*/ /*!50003 trigger t after insert on a for each row begin\n" +
		"  set @a = 1;\nend */;;\nDELIMITER ;\n/*!50003 SET sql_mode              = @saved_sql_mode */ ;\n" +
		"/*!50001 CREATE VIEW `v` AS SELECT\n 1 AS `id` */;\n" +
		"/*!50001 CREATE ALGORITHM=UNDEFINED */\n/*!50013 DEFINER=`u`@`%` */\n/*!50001 VIEW `v` AS select 2 */;\n"
	var got []string
	for _, o := range objectsOf(dump) {
		got = append(got, fmt.Sprint(o.kind, " ", o.name, " ", o.table, len(o.settings)))
	}
	if want := []string{"DATABASE `shop` 0", "TABLE `a ``view` 0", "TRIGGER t `a ``view`1", "VIEW `v` 0"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
