package xlsx

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/report"
)

// mostPartBytes bounds the parts that are read whole: the list of sheets, and the styles.
const mostPartBytes = 64 << 20

func partName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

// damaged blames the workbook for an error, unless it is one of the temporary file.
func damaged(err error) error {
	if _, local := errors.AsType[*fs.PathError](err); local {
		return err
	}
	if _, told := errors.AsType[*report.Error](err); told {
		return err
	}
	return &report.Error{Cause: "the workbook is truncated or corrupt (" + report.Plain(err.Error()) + ")", Cure: "save and upload it again", Scope: report.WholeFile}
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
	if size <= input.FreeExpansion || size/uint64(w.limits.MaxExpansion) <= uint64(w.size) {
		return nil
	}
	return &report.Error{Cause: fmt.Sprintf("the workbook expands more than %d times, to %d bytes", w.limits.MaxExpansion, size), Cure: "raise `max_expansion` if the file is genuine", Scope: report.WholeFile}
}

func decode[T any](w *Workbook, name string) (parsed T, err error) {
	content, err := w.open(name)
	if err != nil {
		return parsed, err
	}
	w.Memory.Take(allowance.Directory, int(min(w.parts[name].UncompressedSize64, mostPartBytes)))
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
