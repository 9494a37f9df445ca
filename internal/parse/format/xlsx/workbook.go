// Package xlsx reads a worksheet's stored values as records.
package xlsx

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zip"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
)

// Workbook is an open .xlsx file.
type Workbook struct {
	// Memory is the account for what all sheets share.
	Memory *allowance.Account
	limits settings.Limits
	size   int64
	styles []style
	parts  map[string]*zip.File
	sheets []Sheet
	// epoch1904 says that dates count from 1904, as old Macs did.
	epoch1904               bool
	stringsPart, stylesPart string
	shared                  sharedStrings
}

// IsDocument reports whether a zip archive is one document, of Office or OpenDocument, rather than a bundle of files.
func IsDocument(archive *zip.Reader) bool {
	return slices.ContainsFunc(archive.File, func(part *zip.File) bool {
		return slices.Contains([]string{"[content_types].xml", "xl/workbook.xml", "meta-inf/manifest.xml"}, partName(part.Name))
	})
}

// Open reads the list of a workbook's sheets, its styles and its strings. It must be closed even if it fails.
func (w *Workbook) Open(archive *zip.Reader, size int64, limits settings.Limits) (err error) {
	w.limits, w.size = limits, size
	if size > limits.MaxWorkbookBytes {
		return &report.Error{Cause: fmt.Sprintf("the workbook is larger than %d bytes", limits.MaxWorkbookBytes), Cure: "export it as CSV, or raise `max_workbook_bytes`"}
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
	if err := w.readIndex(main); err != nil {
		return err
	}
	if w.styles, err = w.readStyles(); err != nil {
		return err
	}
	return w.readStrings()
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
func (w *Workbook) Close() error { return w.shared.text.Close() }

func notWorkbook(main string, names []string) error {
	e := &report.Error{Cure: "save it as .xlsx or CSV"}
	switch {
	case strings.HasSuffix(main, ".bin"):
		e.Cause = "the file is a binary workbook (.xlsb)"
	case slices.Contains(names, "content.xml") && slices.Contains(names, "mimetype"):
		e.Cause = "the file is an OpenDocument file (such as .ods)"
	default:
		e.Cause = "the file is a document but not a workbook: it holds " + report.Names(names)
		e.Scope = report.NotData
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
		w.sheets = append(w.sheets, Sheet{Name: s.Name, Hidden: strings.Contains(strings.ToLower(s.State), "hidden"), part: worksheets[s.Link]})
	}
	return nil
}
