// Package xlsx reads a worksheet's stored values, and writes them out as
// delimited text in a fixed Dialect. Detection and conversion are then those of CSV.
package xlsx

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zip"

	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
)

// mostPartBytes bounds the parts that are read whole: the list of sheets, and the styles.
const mostPartBytes = 64 << 20

// Workbook is an open .xlsx file.
type Workbook struct {
	limits settings.Limits
	file   spool
	parts  map[string]*zip.File
	sheets []sheet
	// epoch1904 says that dates count from 1904, as old Macs did.
	epoch1904               bool
	stringsPart, stylesPart string
	shared                  sharedStrings
}

type sheet struct {
	name, part string // no part for a chart
	hidden     bool
}

// Open copies a workbook to where it can be read at random. It must be closed even if it fails.
func (w *Workbook) Open(src io.Reader, limits settings.Limits) error {
	w.limits = limits
	if _, err := io.Copy(&w.file, io.LimitReader(src, limits.MaxWorkbookBytes+1)); err != nil {
		return err
	}
	if w.file.size > limits.MaxWorkbookBytes {
		return &report.Error{Cause: fmt.Sprintf("the workbook is larger than %d bytes", limits.MaxWorkbookBytes), Cure: "export it as CSV, or raise `max_workbook_bytes`"}
	}
	archive, err := zip.NewReader(&w.file, w.file.size)
	if err != nil {
		return damaged(err)
	}
	w.parts = map[string]*zip.File{}
	var names []string
	for _, part := range archive.File {
		w.parts[partName(part.Name)], names = part, append(names, part.Name)
	}
	main := "xl/workbook.xml"
	if links, err := w.links(""); err == nil {
		for _, link := range links {
			if strings.HasSuffix(link.Type, "/officeDocument") {
				main = link.Target
			}
		}
	}
	if w.parts[main] == nil || !strings.HasSuffix(main, ".xml") || strings.HasPrefix(main, "word/") || strings.HasPrefix(main, "ppt/") {
		return notWorkbook(main, names)
	}
	return w.readIndex(main)
}

// Close removes any temporary files.
func (w *Workbook) Close() error { return errors.Join(w.file.close(), w.shared.text.close()) }

func partName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func notWorkbook(main string, names []string) error {
	e := &report.Error{Cure: "save it as .xlsx or CSV"}
	switch {
	case strings.HasSuffix(main, ".bin"):
		e.Cause = "the file is a binary workbook (.xlsb)"
	case slices.Contains(names, "content.xml") && slices.Contains(names, "mimetype"):
		e.Cause = "the file is an OpenDocument file (such as .ods)"
	default:
		e.Cause, e.Cure = "the file is a zip archive but not a workbook: it holds "+report.Names(names), "upload the data files in it one by one, as they are or with gzip or zstd"
	}
	return e
}

// damaged blames the workbook for an error, unless it is one of the temporary file.
func damaged(err error) error {
	if _, local := errors.AsType[*fs.PathError](err); local {
		return err
	}
	if _, told := errors.AsType[*report.Error](err); told {
		return err
	}
	return &report.Error{Cause: "the workbook or zip archive is truncated or corrupt (" + report.Plain(err.Error()) + ")", Cure: "save and upload it again"}
}

// open checks the size that a part declares, which the zip reader then enforces.
func (w *Workbook) open(name string) (io.ReadCloser, error) {
	part := w.parts[name]
	switch {
	case part == nil:
		return nil, damaged(fmt.Errorf("it lacks %s", name))
	case part.Flags&1 != 0:
		return nil, &report.Error{Cause: "the file is an encrypted zip archive", Cure: "save it with no password"}
	}
	if err := w.checkExpansion(part.UncompressedSize64); err != nil {
		return nil, err
	}
	content, err := part.Open()
	if err != nil {
		return nil, damaged(err)
	}
	return content, nil
}

func (w *Workbook) checkExpansion(size uint64) error {
	if size <= input.FreeExpansion || size/uint64(w.limits.MaxExpansion) <= uint64(w.file.size) {
		return nil
	}
	return &report.Error{Cause: fmt.Sprintf("the workbook expands more than %d times, to %d bytes", w.limits.MaxExpansion, size), Cure: "raise `max_expansion` if the file is genuine"}
}

func decode[T any](w *Workbook, name string) (parsed T, err error) {
	content, err := w.open(name)
	if err != nil {
		return parsed, err
	}
	if err := errors.Join(xml.NewDecoder(io.LimitReader(content, mostPartBytes)).Decode(&parsed), content.Close()); err != nil {
		return parsed, damaged(fmt.Errorf("%s: %w", name, err))
	}
	return parsed, nil
}

type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// links returns what a part refers to, with targets as part names.
func (w *Workbook) links(part string) ([]link, error) {
	folder, file := path.Split(part)
	list, err := decode[struct{ Relationship []link }](w, folder+"_rels/"+file+".rels")
	for i, l := range list.Relationship {
		if !strings.HasPrefix(l.Target, "/") {
			l.Target = path.Join(folder, l.Target)
		}
		list.Relationship[i].Target = partName(l.Target)
	}
	return list.Relationship, err
}

type index struct {
	Properties struct {
		Date1904 string `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		Link  string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
}

func (w *Workbook) readIndex(main string) error {
	listed, err := decode[index](w, main)
	if err != nil {
		return err
	}
	links, err := w.links(main)
	if err != nil {
		return err
	}
	worksheets := map[string]string{}
	for _, l := range links {
		switch path.Base(l.Type) {
		case "worksheet":
			worksheets[l.ID] = l.Target
		case "sharedStrings":
			w.stringsPart = l.Target
		case "styles":
			w.stylesPart = l.Target
		}
	}
	w.epoch1904, _ = strconv.ParseBool(listed.Properties.Date1904)
	for _, s := range listed.Sheets {
		w.sheets = append(w.sheets, sheet{s.Name, worksheets[s.Link], strings.Contains(strings.ToLower(s.State), "hidden")})
	}
	return nil
}

// Sheet is a worksheet as text.
type Sheet struct {
	io.Reader
	Name    string
	Notices []string
}

// Sheet reads the sheet with a name or a position from 1, or if that is "", the first visible one with data.
func (w *Workbook) Sheet(wanted string) (Sheet, error) {
	styles, err := w.readStyles()
	if err != nil {
		return Sheet{}, err
	}
	if err := w.readStrings(); err != nil {
		return Sheet{}, err
	}
	var chosen int
	var notices []string
	if wanted != "" {
		chosen, err = w.find(wanted)
	} else {
		chosen, notices, err = w.firstWithData(styles)
	}
	if err != nil || chosen < 0 {
		return Sheet{Reader: bytes.NewReader(nil), Notices: notices}, err
	}
	rows, err := w.rows(w.sheets[chosen], styles)
	return Sheet{rows, w.sheets[chosen].name, notices}, err
}

func (w *Workbook) find(wanted string) (int, error) {
	names := make([]string, len(w.sheets))
	for i, s := range w.sheets {
		names[i] = s.name
	}
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) }); i >= 0 {
		return i, nil
	}
	if position, err := strconv.Atoi(wanted); err == nil && position >= 1 && position <= len(names) {
		return position - 1, nil
	}
	return -1, &report.Error{Cause: fmt.Sprintf("the workbook has no sheet %s; it has %s", report.Excerpt(wanted), report.Names(names)), Cure: "set `sheet` to one of those, or to a position from 1"}
}

func (w *Workbook) firstWithData(styles []style) (chosen int, notices []string, err error) {
	chosen = -1
	var others []string
	for i, s := range w.sheets {
		rows, err := w.rows(s, styles)
		if err != nil {
			return -1, nil, err
		}
		switch n, err := rows.Read(make([]byte, 1)); {
		case n == 0 && err != io.EOF:
			return -1, nil, err
		case n == 0:
		case chosen < 0 && !s.hidden:
			chosen = i
		default:
			others = append(others, s.name)
		}
	}
	switch {
	case others != nil && chosen < 0:
		return -1, nil, &report.Error{Cause: "only hidden sheets have data: " + report.Names(others), Cure: "set `sheet` to read one"}
	case others != nil:
		notices = []string{fmt.Sprintf("only the sheet %s was read; these also have data: %s; set `sheet` to choose", report.Excerpt(w.sheets[chosen].name), report.Names(others))}
	}
	return chosen, notices, nil
}
