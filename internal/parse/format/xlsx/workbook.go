// Package xlsx reads a worksheet's stored values as records.
package xlsx

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zip"

	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
)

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
		w.parts[partName(part.Name)] = part
		names = append(names, part.Name)
	}
	main := w.mainPart()
	otherDocument := strings.HasPrefix(main, "word/") || strings.HasPrefix(main, "ppt/")
	if w.parts[main] == nil || !strings.HasSuffix(main, ".xml") || otherDocument {
		return notWorkbook(main, names)
	}
	return w.readIndex(main)
}

func (w *Workbook) mainPart() string {
	main := "xl/workbook.xml"
	links, err := w.links("")
	if err != nil {
		return main
	}
	for _, link := range links {
		if strings.HasSuffix(link.Type, "/officeDocument") {
			main = link.Target
		}
	}
	return main
}

// Close removes any temporary files.
func (w *Workbook) Close() error { return errors.Join(w.file.close(), w.shared.text.close()) }

func notWorkbook(main string, names []string) error {
	e := &report.Error{Cure: "save it as .xlsx or CSV"}
	switch {
	case strings.HasSuffix(main, ".bin"):
		e.Cause = "the file is a binary workbook (.xlsb)"
	case slices.Contains(names, "content.xml") && slices.Contains(names, "mimetype"):
		e.Cause = "the file is an OpenDocument file (such as .ods)"
	default:
		e.Cause = "the file is a zip archive but not a workbook: it holds " + report.Names(names)
		e.Cure = "upload the data files in it one by one, as they are or with gzip or zstd"
	}
	return e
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
