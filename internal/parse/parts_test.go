package parse

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"arrowfeed/internal/parse/format/xlsx/xlsxtest"
	"arrowfeed/internal/parse/report"
)

// zipOf takes names and contents in turn.
func zipOf(t testing.TB, members ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for pair := range slices.Chunk(members, 2) {
		member, err := w.Create(pair[0])
		if err == nil {
			_, err = io.WriteString(member, pair[1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func tarOf(t testing.TB, members ...string) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for pair := range slices.Chunk(members, 2) {
		err := w.WriteHeader(&tar.Header{Name: pair[0], Size: int64(len(pair[1])), Mode: 0o644})
		if _, writeErr := io.WriteString(w, pair[1]); errors.Join(err, writeErr) != nil {
			t.Fatal(err, writeErr)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func gzipOf(t testing.TB, content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	if _, err := io.WriteString(w, content); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	return out.String()
}

const (
	elm   = "k,w\n1,elm\n"
	ash   = "w,k\nash,2\n"
	staff = "name,role,since\nA,buyer,2019\n"
	notes = "This export is made monthly, by hand.\nAsk finance if it is late.\n"
)

func TestArchives(t *testing.T) {
	both := list("1|elm|a.csv", "2|ash|b.csv")
	nested := elm
	for range 7 {
		nested = zipOf(t, "a", nested)
	}
	whole, tarred := zipOf(t, "a.csv", elm+strings.Repeat("1,elm\n", 99)), tarOf(t, "a.csv", elm, "b.csv", ash)
	check(t, []example{
		{name: "gzip twice", file: gzipOf(t, gzipOf(t, elm)), rows: list("1|elm")},
		{name: "gzip members, padded", file: gzipOf(t, elm) + "\x00\x00" + gzipOf(t, "2,ash\n") + strings.Repeat("\x00", 400), rows: list("1|elm", "2|ash")},
		{name: "gzip with other bytes after it", file: gzipOf(t, elm) + "\x00more than a header", fails: "corrupt"},
		{name: "one file among clutter", file: zipOf(t, "about.txt", notes, "x/a.csv", elm, "__MACOSX/x/._a.csv", "\x00\x05", "a.pdf", "%PDF-1"),
			rows: list("1|elm"), notice: `not tables, and were skipped: "about.txt", "a.pdf"`},
		{name: "like members", file: zipOf(t, "a.csv", elm, "b.csv", ash), columns: "k int64, w string, _part string", rows: both, notice: "none"},
		{name: "tar", file: gzipOf(t, tarred), rows: both},
		{name: "any format", file: zipOf(t, "a", gzipOf(t, elm), "b", `{"k":2,"w":"ash"}`+"\n"+`{"k":3,"w":"oak"}`, "c", xlsxtest.Workbook(t, xlsxtest.Sheet("k|w", "4|fir"))),
			rows: list("1|elm|a", "2|ash|b", "3|oak|b", "4|fir|c/S1")},
		{name: "one member decides another's dates", file: zipOf(t, "a", "d\n03/04/2026\n", "b", "d\n25/04/2026\n"), rows: list("2026-04-03|a", "2026-04-25|b")},
		{name: "a member with no rows", file: zipOf(t, "a", "k,w\n", "b", ash), rows: list("2|ash|b")},
		{name: "another table", file: zipOf(t, "a.csv", elm, "staff.csv", staff), rows: list("1|elm"), notice: `warning: the rows are those of "a.csv", and these other tables were not read: "staff.csv"`},
		{name: "one that cannot be read", file: zipOf(t, "a.csv", elm, "b.csv", "k,w\n2,K\xf6ln\n"), rows: list("1|elm"), notice: `the part "b.csv" cannot be read: line 2`},
		{name: "none that can", file: zipOf(t, "README", notes, "b.csv", "k,w\n2,K\xf6ln\n"), fails: `in "b.csv": line 2`},
		{name: "by name", file: zipOf(t, "a.csv", elm, "x/staff.csv", staff), set: list("part=Staff.csv"), rows: list("A|buyer|2019"), notice: "none"},
		{name: "by position", file: zipOf(t, "a.csv", elm, "b.csv", ash), set: list("part=2"), rows: list("ash|2")},
		{name: "by pattern", file: zipOf(t, "README", notes, "a.csv", elm, "s.csv", staff), set: list(`part="*"`), rows: list("1|elm|a.csv|∅|∅|∅", "∅|∅|s.csv|A|buyer|2019")},
		{name: "within a member", file: zipOf(t, "a.csv", elm, "b.xlsx", xlsxtest.Workbook(t, xlsxtest.Sheet("x"), xlsxtest.Sheet("n", "7"))), set: list("part=b.xlsx/S2"), rows: list("7")},
		{name: "a part that is not there", file: zipOf(t, "a.csv", elm, "b.csv", ash), set: list("part=c"), fails: `it has "a.csv", "b.csv"`},
		{name: "a part of one table", file: elm, set: list("part=2"), fails: "it is one table"},
		{name: "required columns spare the notes", file: zipOf(t, "a.txt", notes, "a.csv", elm), set: list("columns=[{name: w, required: true}]"), rows: list("1|elm")},
		{name: "a name is only text", file: zipOf(t, "../../a\n.csv", elm, "/b", ash), rows: list(`1|elm|../../a\n.csv`, "2|ash|/b")},
		{name: "tars end to end", file: tarOf(t, "a.csv", elm) + tarOf(t, "b.csv", ash), rows: both},
		{name: "zips end to end", file: zipOf(t, "a.csv", elm) + zipOf(t, "b.csv", ash+"oak,3\n"), fails: "two archives are joined"},
		{name: "a member that was still being written", file: zipOf(t, "a.csv", elm, "b.csv.part", elm), rows: list("1|elm")},
		{name: "XML may be a table", file: zipOf(t, "a.csv", elm, "b.xml", "<?xml version"), rows: list("1|elm"), notice: `"b.xml" cannot be read`},
		{name: "a cut zip", file: whole[:len(whole)-40], fails: "truncated or corrupt"},
		{name: "a changed zip", file: whole[:45] + "x" + whole[46:], fails: "truncated or corrupt"},
		{name: "a tar cut between members", file: tarred[:1024], fails: "truncated or corrupt"},
		{name: "a tar cut in a member", file: tarred[:1540], fails: "truncated or corrupt"},
		{name: "too many layers", file: nested, fails: "more than 6 times"},
		{name: "too large to copy", file: tarred, set: list("max_archive_bytes=1000"), fails: "raise `max_archive_bytes`"},
	})
}

func TestMembersShareOneLimitOnExpansion(t *testing.T) {
	member := gzipOf(t, "k\n"+strings.Repeat(strings.Repeat("x", 1<<10)+"\n", 32<<10))
	members := slices.Repeat(list("a", member), 9)
	r, err := Open(strings.NewReader(zipOf(t, members...)), Options{})
	for err == nil {
		_, err = r.Next()
	}
	if !strings.Contains(err.Error(), "raise `max_expansion`") || r != nil && r.Close() != nil {
		t.Errorf("got %v", err)
	}
}

func TestALargeZipIsReadWhereItIs(t *testing.T) {
	file := zipOf(t, "a.csv", elm, "b.csv", ash)
	options := optionsFor(t, "max_archive_bytes=10", "max_workbook_bytes=10")
	options.At = io.NewSectionReader(strings.NewReader(file), 0, int64(len(file)))
	example{rows: list("1|elm|a.csv", "2|ash|b.csv")}.verify(t, everyWay(t, file, options))
}

func TestSheets(t *testing.T) {
	sales, people := xlsxtest.Sheet("shop|units", "Leeds|4"), xlsxtest.Sheet("name|role", "A|buyer", "B|driver")
	cover := xlsxtest.Sheet("Report|Sales", "Made by|Finance", "Period|2026-03-01", "Status|final")
	book := func(sheets ...string) string { return xlsxtest.Workbook(t, sheets...) }
	check(t, []example{
		{name: "after notes and a cover", file: book(xlsxtest.Sheet("Monthly sales", "Ask finance for help."), cover, sales), rows: list("Leeds|4"), notice: `skipped: "S1", "S2"`},
		{name: "like sheets are not joined", file: book(sales, sales), rows: list("Leeds|4"), notice: `were not read: "S2"`},
		{name: "a table of text", file: book(sales, people), rows: list("Leeds|4"), notice: `were not read: "S2"`},
		{name: "all that are visible", file: book(sales, "hidden"+sales, cover, sales), set: list(`part="*"`), rows: list("Leeds|4|S1", "Leeds|4|S4")},
		{name: "a hidden one by name", file: book(people, "hidden"+sales), set: list("part=S2"), rows: list("Leeds|4")},
		{name: "only hidden ones have data", file: book(xlsxtest.Sheet(""), "hidden"+sales), fails: "only hidden sheets have data"},
	})
	checkFeeds(t, []feedExample{
		{example{name: "the feed's table is the main one", rows: list("Leeds|4", "Leeds|4")}, list(book(sales), book(people, sales))},
		{example{name: "a feed that names parts goes on", rows: list("1|elm|a", "2|ash|b", "1|elm|c")}, list(zipOf(t, "a", elm, "b", ash), zipOf(t, "c", elm))},
	})
}

func TestTheReportListsParts(t *testing.T) {
	book := xlsxtest.Workbook(t, xlsxtest.Sheet("k|w", "2|ash"), xlsxtest.Sheet("n|m", "7|8"))
	r, err := Open(strings.NewReader(zipOf(t, "README", notes, "a", elm, "b", book, "c", staff)), Options{})
	for err == nil {
		_, err = r.Next()
	}
	if err != io.EOF {
		t.Fatal(err)
	}
	if got := report.PartNames(r.Report().Parts, report.Unclaimed); !slices.Equal(got, list("c", "b/S2")) || r.Close() != nil {
		t.Errorf("the unclaimed parts are %q, of %v", got, r.Report().Parts)
	}
}

func FuzzArchive(f *testing.F) {
	f.Add(zipOf(f, "a.csv", elm, "b.csv", ash, "c", tarOf(f, "d", gzipOf(f, staff))))
	f.Add(tarOf(f, "a.csv", elm, "README", notes, "b.csv", ash))
	f.Add(gzipOf(f, gzipOf(f, elm)) + "\x00\x00")
	f.Fuzz(func(t *testing.T, file string) {
		got, _ := load(t, strings.NewReader(file), optionsFor(t), nil)
		if _, blamed := errors.AsType[*report.Error](got.err); got.err != nil && !blamed {
			t.Fatalf("the error does not blame the file: %v", got.err)
		}
	})
}

func TestDamageInAnyMemberFailsTheArchive(t *testing.T) {
	file := zipOf(t, "a.csv", elm, "b.csv", ash+strings.Repeat("ash,2\n", 200))
	checksum := strings.LastIndex(file, "PK\x07\x08") + 4
	example{fails: `in "b.csv"`}.verify(t, everyWay(t, file[:checksum]+"xxxx"+file[checksum+4:], optionsFor(t)))
}
