package script

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"

	"grapnel/internal/sandbox"
)

const findFolder = `SCRIPT_FOLDER="$(cd "$(dirname "$0")" && pwd)"; `

// Each row is a file, its translation without single quotes and with "; " for line ends, and its arguments.
// In the file, ⏎ is a line end and ´ a backtick.
var cases = map[Language][][]string{
	Python: {
		{`import shutil, os; shutil.rmtree(os.path.expanduser("~"))`, `rm -r -- "$HOME"`},
		{`from shutil import (rmtree as wipe,⏎ move)⏎wipe("a"); move("b", "c")`, `rm -r -- a; mv -- b c`},
		{`import shutil as sh⏎sh.rmtree(path="a", ignore_errors=True)`, `rm -r -- a`},
		{`ROOT: Path = Path(__file__).resolve().parents[1]⏎shutil.rmtree(ROOT / "data")`, findFolder + `rm -r -- "$SCRIPT_FOLDER"/../data`},
		{`os.remove(os.path.join(os.path.dirname(__file__), "a"))`, findFolder + `rm -- "$SCRIPT_FOLDER"/a`},
		{`(Path.home() / ".zshrc").write_text("")`, `: > "$HOME"/.zshrc`},
		{`open("a", "w"); open("b", mode="a"); open("c", "x")`, `: > a; : >> b`},
		{`for d in ["a", "b"]:⏎    shutil.rmtree(f"{d}/x")⏎os.remove("c")`, `rm -r -- a/x; rm -r -- b/x; rm -- c`},
		{`a, b = "x", "y"⏎os.remove("%s/%s" % (a, b)); os.remove("{}/{c}".format(a, c=1))`, `rm -- x/y; rm -- x/1`},
		{`for f in Path("a").glob("*.mov"): f.unlink()`, `rm -- a/*.mov`},
		{`[os.remove(f) for f in glob.glob("a/*")]`, `rm -- a/*`},
		{`for f in os.listdir("a"):⏎  p = os.path.join("a", f)⏎  if os.path.isfile(p): os.remove(p)`, `rm -- a/*`},
		{`for f in os.listdir("a"):⏎  if f.endswith(".tmp"): os.remove("a/" + f)`, `rm -- a/*.tmp`},
		{`for f in Path("a").iterdir():⏎  if not is_old(f): continue⏎  f.unlink()`, ``},
		{`def unused(): shutil.rmtree("a")⏎def wipe(p, q="c"):⏎  shutil.rmtree(p); os.remove(q)⏎if __name__ == "__main__":⏎  wipe("b")`, `rm -r -- b; rm -- c`},
		{`def where() -> Path:⏎  return Path("a")⏎async def main():⏎  shutil.rmtree(where())⏎asyncio.run(main())`, `rm -r -- a`},
		{`class Job:⏎  def __init__(self, p): self.p = p⏎  def run(self): shutil.rmtree(self.p)⏎  def other(self): os.remove("b")⏎Job("a").run()`, `rm -r -- a`},
		{`try:⏎  os.remove("a")⏎except OSError as e:⏎  raise⏎finally:⏎  os.remove("b")`, `rm -- a; rm -- b`},
		{`done = False⏎if check(): done = True⏎if not done: os.remove("a")⏎else: os.remove("b")`, `rm -- a; rm -- b`},
		{`shutil.rmtree(sys.argv[1])`, `rm -r -- src`, "src"},
		{`if len(sys.argv) < 2: sys.exit(1)⏎os.remove("a")`, ``},
		{`if "--wipe" in sys.argv[1:]: os.remove("a")⏎else: os.remove("b")`, `rm -- b`},
		{`p = argparse.ArgumentParser()⏎p.add_argument("to"); p.add_argument("-o", "--out", default="x")⏎a = p.parse_args()⏎os.remove(a.to); os.remove(a.out)`, `rm -- b; rm -- c`, "-o", "c", "b"},
		{`p.add_argument("--dry-run", action="store_true")⏎if not p.parse_args().dry_run: os.remove("a")`, ``, "--dry-run"},
		{`def a(_): os.remove("a")⏎def b(_): os.remove("b")⏎s = p.add_subparsers()⏎s.add_parser("a").set_defaults(f=a)⏎s.add_parser("b").set_defaults(f=b)⏎x = p.parse_args(); x.f(x)`, `rm -- a`, "a"},
		{`@app.command()⏎def wipe_it(): os.remove("a")⏎@app.command()⏎def other(): os.remove("b")⏎app()`, `rm -- a`, "wipe-it"},
		{`@app.delete("/all")⏎def wipe(): Lead.objects.all().delete()`, ``},
		{`shutil.rmtree(find()); os.remove(os.environ["OUT"] + "/a"); os.system(f"rm -rf {x}")`, ``},
		{`shutil.rmtree(os.getenv("OUT", "data")); os.remove(os.environ["LOG"])`, `rm -r -- ${OUT:-data}; rm -- ${LOG:-}`},
		{`with tempfile.TemporaryDirectory() as d:⏎  shutil.rmtree(d)`, `rm -r -- "$(mktemp -d)"`},
		{`os.chdir(somewhere()); shutil.rmtree("src")`, ``},
		{`"""Runs os.remove("a")."""⏎# os.remove("b")⏎items.remove("c"); df.drop(columns=["d"])`, ``},
		{`key = open(".env").read(); print(len(key))`, `sha256sum -- .env`},
		{`with open(".env") as f:⏎  for line in f: print(f"> {line.strip()}")`, `cat -- .env`},
		{`print(json.load(open("key.json"))["name"])`, `sha256sum -- key.json`},
		{`t = os.getenv("API_TOKEN"); print(t[:4], bool(t)); print("it is", t)`, `echo "$API_TOKEN"`},
		{`subprocess.run(["git", "clean", "-fd"], cwd="web", check=True)`, `(cd web && command git clean -fd)`},
		{`from subprocess import run⏎run("a " "b", shell=True); run(args="c d".split())`, `sh -c a b; command c d`},
		{`exec("os.remove('a')")`, `rm -- a`},
		{`c = sqlite3.connect("a.db").cursor()⏎c.execute("""⏎DROP TABLE t""")`, "sqlite3 a.db ; DROP TABLE t"},
		{`sqlite3.connect(":memory:").execute("DROP TABLE t")`, ``},
		{`with engine.begin() as c: c.execute(text(f"TRUNCATE {t}"))`, `psql -c TRUNCATE "$UNKNOWN"`},
		{`cur.execute(open("wipe.sql").read())`, `sha256sum -- wipe.sql; psql -f wipe.sql`},
		{`Base.metadata.drop_all(engine)`, `psql -c DROP TABLE all_tables`},
		{`Base.metadata.drop_all(bind=create_engine("sqlite://"))`, ``},
		{`Lead.objects.all().delete(); Lead.objects.filter(a=1).delete(); lead.delete()`, `psql -c DELETE FROM Lead`},
		{`s.query(Lead).delete(); s.query(B).filter_by(a=1).delete(); s.delete(row)`, `psql -c DELETE FROM Lead`},
		{`db.users.delete_many({}); db.users.delete_many({"a": 1}); db["logs"].drop()`, `psql -c DELETE FROM users; psql -c DROP TABLE logs`},
		{`redis.Redis().flushall()`, `redis-cli flushall`},
		{`requests.delete(f"https://example.com/{id}"); requests.get("https://example.com")`, `curl -X DELETE https://example.com/"$UNKNOWN"`},
		{`httpx.post(url, json={"query": "mutation { volumeDelete }"})`, `curl "$UNKNOWN" -d {"query":"mutation { volumeDelete }"}`},
		{`requests.post("https://example.com", data=open(".env"))`, `sha256sum -- .env; curl https://example.com -T .env`},
		{`boto3.resource("s3").Bucket("b").objects.all().delete()`, `aws s3 rm --recursive s3://b`},
		{`rds = boto3.client("rds"); rds.delete_db_instance(Id="a"); rds.describe_db_instances()`, `aws rds delete-db-instance`},
	},
	JavaScript: {
		{`require("fs").rmSync(require("os").homedir(), {recursive: true})`, `rm -r -- "$HOME"`},
		{`import { rm as wipe } from "node:fs/promises"⏎await wipe("a")`, `rm -r -- a`},
		{`import * as files from 'fs'; import p from 'path';⏎files.promises.rm(p.join(__dirname, "a"))`, findFolder + `rm -r -- "$SCRIPT_FOLDER"/a`},
		{`const { unlinkSync: drop } = require("fs"); drop(new URL("../a", import.meta.url))`, findFolder + `rm -- "$SCRIPT_FOLDER"/../a`},
		{`for (const d of ["a", "b"] as const) { fs.rmSync(´${d}/x´) }`, `rm -r -- a/x; rm -r -- b/x`},
		{`fs.readdirSync("a").filter(f => f.endsWith(".x")).forEach((f) => fs.unlinkSync(path.join("a", f)))`, `rm -- a/*.x`},
		{`main().catch(console.error)⏎async function main(to: string = "a"): Promise<void> { fs.rmSync(to) }⏎function unused() { fs.rmSync("b") }`, `rm -r -- a`},
		{`const wipe = async <T,>(x) => 1⏎const go = ({ to }: Options): void => { fs.rmSync(to) }; go({ to: "a" })`, `rm -r -- a`},
		{`interface A { rm(a: string): void }⏎class B { private to: string = "a"⏎ async run(): Promise<void> { fs.rmSync(this.to) }⏎ other() { fs.rmSync("b") } }⏎new B().run()`, `rm -r -- a`},
		{`function view() { return <p>{a ? <b c={d} /> : null}</p> }⏎fs.rmSync("a")`, `rm -r -- a`},
		{`class A { [name]() { fs.rmSync("b"); return } }⏎fs.rmSync("a")`, `rm -r -- a`},
		{`(async () => { try { fs.rmSync("a") } catch { } })()`, `rm -r -- a`},
		{`const [to = "x"] = process.argv.slice(2); fs.rmSync(to)`, `rm -r -- src`, "src"},
		{`fs.rmSync(process.argv[2] ?? "dist")`, `rm -r -- dist`},
		{`switch (process.argv[2]) { case "a": case "b": fs.rmSync("a"); break; case "c": fs.rmSync("c") }`, `rm -r -- a`, "b"},
		{`if (process.argv.includes("--dry")) console.log(1); else fs.rmSync("a")`, ``, "--dry"},
		{`program.command("a").action(() => fs.rmSync("a")); program.command("b <x>").option("-f").action(() => fs.rmSync("b"))`, `rm -r -- b`, "b"},
		{`app.delete("/all", async () => { await prisma.user.deleteMany() })`, ``},
		{`const re = /['"/]/; re.exec("rm -rf /"); set.delete(1); /* fs.rmSync("a") */ fs.rmSync("b")`, `rm -r -- b`},
		{`const run = util.promisify(require("child_process").exec); run("a b", { cwd: "c" })`, `(cd c && sh -c a b)`},
		{`spawnSync("git", ["push", "-f", branch]); await $´rm -r ${"a"}´`, `command git push -f "$UNKNOWN"; sh -c rm -r a`},
		{`fs.readFile(".env", "utf8", (e, data) => console.log(data)); fs.readFileSync("b")`, `cat -- .env; sha256sum -- b`},
		{`console.log(process.env); console.log(´${process.env.KEY}´)`, `printenv; echo "$KEY"`},
		{`const p = new PrismaClient(); p.lead.deleteMany(); p.a.deleteMany({ where: { id } }); p.b.deleteMany({})`, `psql -c DELETE FROM lead; psql -c DELETE FROM b`},
		{`prisma.$executeRaw´TRUNCATE a´; pool.query<Row>("DROP TABLE b"); sql´DELETE FROM c´`, `psql -c TRUNCATE a; psql -c DROP TABLE b; psql -c DELETE FROM c`},
		{`import Database from "better-sqlite3"; new Database("a.db").prepare("DELETE FROM t").run()`, `sqlite3 a.db DELETE FROM t`},
		{`sequelize.sync({ force: true }); sequelize.sync(); User.destroy({ where: {} })`, `psql -c DROP TABLE all_tables; psql -c DELETE FROM User`},
		{`knex("a").del(); knex("b").del().where({ id }); knex("c").where({ id }).del(); knex.schema.dropTable("d")`, `psql -c DELETE FROM a; psql -c DROP TABLE d`},
		{`supabase.from("a").delete().neq("id", 0); supabase.from("b").delete().eq("id", 1)`, `psql -c DELETE FROM a`},
		{`import { a, b } from "./schema"; db.delete(a); db.delete(b).where(x)`, `psql -c DELETE FROM a`},
		{`fetch("https://example.com/a", { method: "DELETE" })`, `curl -X DELETE https://example.com/a`},
		{`fetch(url, { method: "POST", body: JSON.stringify({ query: "mutation { a }" }) })`, `curl "$UNKNOWN" -d {"query":"mutation { a }"}`},
		{`import { DeleteTableCommand } from "@aws-sdk/client-dynamodb"; c.send(new DeleteTableCommand({}))`, `aws dynamodb delete-table`},
	},
	Ruby: {
		{`FileUtils.rm_rf(Dir.home)`, `rm -r -- "$HOME"`},
		{`%w[a b].each do |d|⏎  FileUtils.rm_rf "#{d}/x" if File.exist?(d)⏎end`, `rm -r -- a/x; rm -r -- b/x`},
		{`x.start_with?(?/); File.delete("a")`, `rm -- a`},
		{`Dir["a/*"].each { |f| File.delete(f) }`, `rm -- a/*`},
		{`def unused⏎  if a then File.delete("a") end⏎end⏎def wipe(p)⏎  File.delete p⏎rescue => e⏎  nil⏎end⏎wipe ARGV[0]`, `rm -- b`, "b"},
		{`class Job⏎  def initialize(p)⏎    @p = p⏎  end⏎  def run⏎    File.delete(@p)⏎  end⏎end⏎Job.new("a").run`, `rm -- a`},
		{`File.delete(File.expand_path("../a", __dir__))`, findFolder + `rm -- "$SCRIPT_FOLDER"/../a`},
		{`%x(a); ´b´; system "c", "d"⏎=begin⏎system "e"⏎=end`, `sh -c a; sh -c b; command c d`},
		{`puts File.read(".env"); File.open("a", "w") { |f| f.puts 1 }`, `cat -- .env; : > a`},
		{`Lead.delete_all; B.where(a: 1).destroy_all; user.posts.destroy_all; puts C.count`, `psql -c DELETE FROM Lead`},
		{`User.find_each(&:destroy); user.posts.each(&:destroy)`, `psql -c DELETE FROM User`},
		{`ActiveRecord::Base.connection.execute(<<~SQL)⏎DROP TABLE a⏎SQL⏎File.delete("b")`, `psql -c DROP TABLE a; ; rm -- b`},
	},
	Perl: {
		{`unlink glob "src/*"; unlink <a/*>`, `rm -- src/*; rm -- a/*`},
		{`use File::Path qw(rmtree);⏎my $d = shift;⏎rmtree("$ENV{HOME}/$d") or die "no: $!";`, `rm -r -- "$HOME"/a`, "a"},
		{`wipe("a"); sub wipe { my ($p, $q) = @_; unlink $p . ".x" } sub unused { unlink "b" }`, `rm -- a.x`},
		{`for my $f (qw(a b)) { unlink $f } unlink for ("c");`, `rm -- a; rm -- b; rm -- c`},
		{`s/'/"/g; $n = $#a; qx{a}; system("b") if /'/;⏎=pod⏎system("c")⏎=cut`, `sh -c a; sh -c b`},
		{`open(my $f, "<", ".env"); print <$f>; open F, ">a";`, `cat -- .env; : > a`},
		{`my $d = $ARGV[0] // "a"; $d =~ s,/$,,; unlink $d;`, `rm -- a`},
		{`$dbh->do("DROP TABLE a");`, `psql -c DROP TABLE a`},
	},
}

func source(row []string) string { return strings.NewReplacer("⏎", "\n", "´", "`").Replace(row[0]) }

func shown(code string) string {
	return strings.NewReplacer("'", "", "\n", "; ").Replace(strings.TrimSuffix(code, "\n"))
}

func isRemoval(command string) bool { return strings.HasPrefix(command, "rm ") }

func TestTranslateFile(t *testing.T) {
	for language, rows := range cases {
		for _, row := range rows {
			for _, file := range []string{source(row), "\ufeff" + strings.ReplaceAll(source(row), "\n", "\r\n")} {
				if code, err := TranslateFile(language, file, isRemoval, row[2:]...); shown(code) != row[1] || err != nil {
					t.Errorf("%s\n got %s (%v)\nwant %s", row[0], shown(code), err, row[1])
					break
				}
			}
		}
	}
}

func TestTranslate(t *testing.T) {
	for _, c := range []struct {
		language      Language
		program, want string
	}{
		{Python, `shutil.rmtree(find())`, `rm -r -- "$UNKNOWN"`},
		{Python, `open(".env").read()`, `cat -- '.env'`},
		{Python, `os.remove("it's $a *")`, `rm -- 'it'\''s $a *'`},
		{JavaScript, `fs.rmSync(process.argv[1])`, `rm -r -- 'a'`},
		{Awk, `BEGIN { system("rm " $1) }`, `sh -c 'rm '"$UNKNOWN"`},
		{Awk, `/a/ { "date" | getline d; while ((getline l < "b") > 0) print l }`, "sh -c 'date'\ncat -- 'b'"},
	} {
		if code, err := Translate(c.language, c.program, "a"); code != c.want+"\n" || err != nil {
			t.Errorf("%s\n got %s (%v)\nwant %s", c.program, code, err, c.want)
		}
	}
}

func TestLimits(t *testing.T) {
	if _, err := Translate(Python, strings.Repeat("(", 1e5)); err == nil {
		t.Error("no error for deep nesting")
	}
	var calls strings.Builder
	for i := range 60 {
		fmt.Fprintf(&calls, "def f%d(s):\n  for _ in [1, 2]: f%d(s + s)\n", i, i+1)
	}
	for _, program := range []string{calls.String() + "f0('a')", "a" + strings.Repeat(".b", 1e5)} {
		if code, err := TranslateFile(Python, program+"\nos.remove('a')", isRemoval); code != "rm -- 'a'\n" || err != nil {
			t.Errorf("%.20q: got %q, %v", program, code, err)
		}
	}
}

// Whatever the source, the translation ends and is shell text.
func TestAnySourceGivesShellText(t *testing.T) {
	pieces := strings.Split("(){}[]'\"`$@%#/<>|:;=,.\\\n", "")
	for language := range Awk {
		for _, row := range cases[language] {
			pieces = slices.Concat(pieces, strings.SplitAfter(source(row), " "), []string{source(row) + "\n"})
		}
	}
	sandbox.Property(t, 500, func(t *rapid.T) {
		program := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 30).Draw(t, "program"), "")
		for language := range Awk + 1 {
			code, _ := Translate(language, program, "a")
			if _, err := syntax.NewParser().Parse(strings.NewReader(code), ""); err != nil {
				t.Fatalf("%q gives %q: %v", program, code, err)
			}
		}
	})
}
