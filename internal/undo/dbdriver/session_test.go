package dbdriver

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"grapnel/internal/sandbox"
)

func TestNothingRunsAfterAnError(t *testing.T) {
	box := sandbox.New(t)
	box.Write("app.db", "")
	s := openSQLite(t.Context(), box.Path("app.db"), readWrite)
	defer s.close()
	s.run("create table orders (id)")
	if s.try("nonsense") == nil || s.err != nil {
		t.Fatalf("the error of a try was lost, or kept: %v", s.err)
	}
	s.run("insert into orders values (1)", "nonsense")
	s.run("delete from orders")
	if s.try("drop table orders") == nil || s.rows("select 1") != nil {
		t.Error("the session went on")
	}
	sandbox.Contains(t, fmt.Sprint(s.err), "nonsense")
	s.err = nil
	if got := s.value("select count(*) from orders"); got != "1" {
		t.Errorf("got %q rows", got)
	}
}

func TestRowsAreCutToThePresentColumns(t *testing.T) {
	box, long := sandbox.New(t), strings.Repeat("x", 1<<20)
	box.Write("dump", `["a","b","c"]`+"\n1\t2\t"+long+"\n\t5\t\n")
	for present, want := range map[string]string{
		"c b a d": "[a b c] 1\t2\t" + long + "\n\t5\t\n",
		"c a":     "[a c] 1\t" + long + "\n\t\n",
	} {
		var s session
		var got string
		s.readRows(box.Path("dump"), strings.Fields(present), func(columns []string, rows io.Reader) error {
			all, err := io.ReadAll(rows)
			got = fmt.Sprintf("%v %s", columns, all)
			return err
		})
		if got != want || s.err != nil {
			t.Errorf("%s: got %.40q, %v", present, got, s.err)
		}
	}
}
