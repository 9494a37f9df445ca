package test

import (
	"fmt"
	"strings"
	"testing"

	"arrowfeed/internal/testbed"
)

// site is a worker with the feed f, and a database.
type site struct {
	*testbed.Bed
	*testbed.Postgres
	t      *testing.T
	worker *testbed.Worker
}

func (s *site) sync(flags ...string) string {
	s.t.Helper()
	return s.Run("sync", append([]string{"--feed", "f", "--to", s.URL}, flags...)...)
}

func (s *site) refused(parts ...string) {
	s.t.Helper()
	_, said, err := s.Bed.Try("sync", "--feed", "f", "--to", s.URL)
	if err == nil {
		s.t.Fatal("the sync succeeded")
	}
	testbed.Contains(s.t, said, parts...)
}

func (s *site) step(key, content string) {
	s.t.Helper()
	s.Load(key, content)
	s.sync()
}

func (s *site) expect(query, want string) {
	s.t.Helper()
	testbed.Equal(s.t, query, strings.ReplaceAll(s.SQL(query), "\n", " "), want)
}

func (s *site) equalsRead() {
	s.t.Helper()
	testbed.Equal(s.t, "rows", normalised(s.t, s.SQL("select to_jsonb(f.*) from f")), rowsOfRead(s.Bed))
}

// declare restarts the worker with a column's type declared.
func (s *site) declare(column, kind string) {
	s.worker.Kill()
	s.Configure(fmt.Sprintf("parsers: {p: {columns: [{name: %s, type: %s}]}}\nfeeds: [{name: f, parser: p}]", column, kind))
	s.worker = s.Worker()
}

func (s *site) expire() {
	stream, err := s.JS.Stream(s.t.Context(), "BATCHES")
	testbed.Must(s.t, err)
	testbed.Must(s.t, stream.Purge(s.t.Context()))
}

func TestSyncToPostgres(t *testing.T) {
	t.Parallel()
	server := testbed.NewPostgres(t)
	for name, test := range map[string]func(*site){
		"types": givesNaturalTypes, "in place": changesColumnsInPlace, "twice": retypesTwiceAsReadDoes, "reset": outlastsAReset,
		"names": keepsNames, "unstored": keepsWhatItCannotStore, "wide": keepsWideRows, "whose": knowsItsOwnTable,
		"race": firstSyncsTakeTurns, "expired": namesExpiredLoads, "ledger": noticesANewLedger, "secrets": printsNoPassword, "no feeds": widensForFilesOfTheirOwn,
	} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t, testbed.Options{Config: "feeds: [{name: f}]"})
			test(&site{Bed: b, Postgres: server.Database(t), t: t, worker: b.Worker()})
		})
	}
}

func givesNaturalTypes(s *site) {
	s.step("a.csv", "n,x,ok,day,clock,at,instant,word,long\n,m,,,,,,,\n"+
		"9007199254740993,0.1,true,1969-03-01,07:05:09,1969-03-01 10:00:00.123456,2026-03-01T10:00:00+02:00,0075,-12345678901234567890.125\n")
	s.step("b.json", `{"tags":["a",null],"place":{"x":1.5}}`)
	s.expect("select string_agg(atttypid::regtype::text, ',' order by attnum) from pg_attribute where attrelid = 'f'::regclass and attnum > 0",
		"text,bigint,bigint,bigint,double precision,boolean,date,time without time zone,timestamp without time zone,timestamp with time zone,text,numeric,jsonb,jsonb,jsonb")
	s.expect("select n, x, ok, day, clock, at, instant, word, long from f where n > 0",
		"9007199254740993|0.1|t|1969-03-01|07:05:09|1969-03-01 10:00:00.123456|2026-03-01 08:00:00+00|0075|-12345678901234567890.125")
	s.expect("select tags, place from f where n is null", `["a", null]|{"x": 1.5}`)
	s.expect("select col_description('f'::regclass, 5)", "unit: m")
}

func changesColumnsInPlace(s *site) {
	s.step("a.json", `{"qty":2,"code":"12","place":{"x":1}}`+"\n"+`{"qty":3,"code":"A-7","place":{"x":2}}`)
	s.SQL("create publication everything for all tables")
	s.SQL("create index by_qty on f (qty); alter table f add price text default 'mine'; create view blocks as select qty from f")
	s.expire()
	s.declare("code", "int64")
	s.Load("b.json", `{"qty":2.5,"code":5,"price":9,"place":{"x":0.5,"y":true}}`)
	s.refused("view blocks")
	s.SQL("drop view blocks")
	s.sync()
	s.expect("select qty, code, price, price_, place, _rescued->'values'->>'code' from f order by qty",
		`2|12|mine||{"x": 1.0, "y": null}| 2.5|5|mine|9|{"x": 0.5, "y": true}| 3||mine||{"x": 2.0, "y": null}|A-7`)
	s.expect("select count(*) from pg_indexes where indexname = 'by_qty'", "1")

	s.SQL("alter table f alter qty type bigint")
	s.Load("c.json", `{"qty":7.5}`)
	s.refused(`"qty"`, "double precision")
}

func retypesTwiceAsReadDoes(s *site) {
	s.step("a.csv", "k,code\n1,007\n2,A-7\n")
	s.declare("code", "int64")
	s.step("b.csv", "k,code\n3,5\n")
	s.equalsRead()
	s.declare("code", "string")
	s.step("c.csv", "k,code\n4,x\n")
	s.equalsRead()
	s.expect("select code from f order by k", "007 A-7 5 x")
}

func outlastsAReset(s *site) {
	s.declare("qty", "string")
	s.step("a.csv", "k,qty,old\n1,2,x\n")
	s.declare("k", "int64")
	s.Run("schema", "--feed", "f", "--reset")
	s.sync()
	s.expect("select qty, pg_typeof(qty) from f", "2|text")
	s.step("b.csv", "k,qty\n2,3\n")
	s.expect("select qty, pg_typeof(qty), old, _generation from f order by k", "2|bigint|x|1 3|bigint||1")
	s.Run("replay", "a.csv")
	s.Settle()
	s.sync()
	s.equalsRead()
}

func keepsNames(s *site) {
	long := strings.Repeat("é", 32)
	s.step("it's.json", fmt.Sprintf(`{"x\" text); --":1,"xmin":2,"_row":3,"_row_":4,"%[1]sa":5,"%[1]sb":6,"a\u0000":7,"a":8}`, long))
	s.expect(`select "x"" text); --", xmin_, _row, _row__, _row_, a from f`, "1|2|1|3|4|8")
	s.expect("select string_agg(value, ' ' order by value) from f, jsonb_each_text(to_jsonb(f.*)) where key ~ '_[0-9a-f]{8}$'", "5 6 7")
	s.sync("--table", "Other Schema.Mixed")
	s.expect(`select count(*) from "Other Schema"."Mixed"`, "1")
}

func keepsWhatItCannotStore(s *site) {
	s.step("a.json", `{"k":1,"text":"a\u0000\\b","list":["\u0000","\\u0000"],"at":"2026-03-01T10:00:00.123456789Z"}`)
	check := func(at string) {
		s.expect("select text, list, at, u->>'text', u->>'list' from f, lateral (select _rescued->'unstored' u) x where k = 1",
			"a\ufffd\\b|[\"\ufffd\", \"\\\\u0000\"]|"+at+`|a\0\\b|["\\u0000","\\\\u0000"]`)
	}
	check("2026-03-01 10:00:00.123456+00")
	s.expect("select _rescued->'unstored'->>'at' from f", "2026-03-01T10:00:00.123456789Z")
	s.expire()
	s.declare("at", "string")
	s.step("b.json", `{"k":2,"at":"now"}`)
	check("2026-03-01T10:00:00.123456789Z")
}

func keepsWideRows(s *site) {
	const columns = 1700
	var names, values []string
	for n := range columns {
		names, values = append(names, fmt.Sprint("c", n)), append(values, fmt.Sprint(n))
	}
	const everyValue = `select count(*), sum(value::numeric) from f, jsonb_each_text(to_jsonb(f.*) || (_rescued->'unstored'))
		where key like 'c%' and value is not null and _source like '%a.csv'`
	s.step("a.csv", strings.Join(names, ",")+"\n"+strings.Join(values, ",")+"\n")
	s.expect(everyValue, "1700|1444150")
	s.step("b.csv", "c0,c1699\n0.5,0.5\n")
	s.expect(everyValue, "1700|1444150.0")
}

func knowsItsOwnTable(s *site) {
	s.step("a.csv", "k,v\n1,a\n")
	for _, change := range []string{"drop table f", "truncate f", "alter table f rename to renamed"} {
		s.SQL(change)
		s.sync()
		s.equalsRead()
	}
	testbed.Contains(s.t, s.sync("--table", "renamed"), "added 0 rows")
	s.SQL("drop table f; create table f (like renamed including all)")
	s.refused("not made by a sync")
	s.expect("select count(*) from f", "0")

	s.Configure("feeds: [{name: other}]")
	_, said, _ := s.Bed.Try("sync", "--feed", "other", "--to", s.URL, "--table", "renamed")
	testbed.Contains(s.t, said, `holds the feed "f"`)
}

func firstSyncsTakeTurns(s *site) {
	s.Load("a.csv", string(testbed.Table(0, 20_000, 0)))
	var syncs []*testbed.Process
	for range 4 {
		syncs = append(syncs, testbed.Start(s.t, nil, s.Binary, "sync", "--config", s.File, "--feed", "f", "--to", s.URL))
	}
	for _, sync := range syncs {
		testbed.Equal(s.t, "exit code", sync.ExitCode(s.t), 0)
	}
	s.expect("select count(*) from f", "20000")
}

func namesExpiredLoads(s *site) {
	s.Load("missed.csv", "k,v\n1,a\n")
	s.expire()
	s.Load("b.csv", "k,v\n2,b\n")
	s.refused("missed.csv", "--allow-expired")
	testbed.Contains(s.t, s.sync("--allow-expired"), "missed.csv")
	s.sync()
	s.expect("select k from f", "2")
}

func noticesANewLedger(s *site) {
	s.step("a.csv", "k,v\n1,a\n")
	s.worker.Kill()
	for _, stream := range []string{"BATCHES", "KV_BATCHES_LEDGER"} {
		testbed.Must(s.t, s.JS.DeleteStream(s.t.Context(), stream))
	}
	s.Worker()
	s.Load("a.csv", "k,v\n2,b\n")
	s.refused("ledger", "drop the table")
	s.expect("select k from f", "1")
}

func printsNoPassword(s *site) {
	for _, change := range [][2]string{{"/db", "/absent"}, {"=disable", "=nonsense"}, {"/db", "x/db"}, {"tests:", "tests:1/"}, {"postgres:", "mysql:"}} {
		out, said, err := s.Bed.Try("sync", "--feed", "f", "--to", strings.Replace(s.URL, change[0], change[1], 1))
		if err == nil || strings.Contains(out+said, testbed.PostgresPassword) {
			s.t.Errorf("%q: %v: %s", change, err, said)
		}
	}
}

func widensForFilesOfTheirOwn(s *site) {
	s.worker.Kill()
	s.Configure(fmt.Sprintf("tables: [{feed: default, to: %q, table: f}]", s.URL))
	s.Worker()
	for key, content := range map[string]string{"a.csv": "k,v\n,m\n1,2\n", "b.csv": "k,v,w\n,cm,\n2,2.5,x\n"} {
		s.Load(key, content)
		s.Run("sync")
	}
	s.expect("select v, w, pg_typeof(v) from f order by k", "2||double precision 2.5|x|double precision")
	s.Load("b.csv", "k,v,w\n2,2026-03-01,x\n")
	s.Run("sync")
	s.expect("select v, pg_typeof(v), _rescued from f order by k", "2|text| 2026-03-01|text|")
}
