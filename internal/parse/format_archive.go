package parse

import (
	"fmt"
	"io"

	"arrowfeed/internal/base/spool"
	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/format/archive"
	"arrowfeed/internal/parse/format/xlsx"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/parts"
	"arrowfeed/internal/parse/report"
)

// smallArchive is the size up to which a copy is quicker than reading at random.
const smallArchive = 64 << 20

func openZip(content io.Reader, o Options) (rows, error) {
	limits := o.Settings.WithDefaults()
	file, err := atRandom(content, o, smallArchive, max(limits.MaxArchiveBytes, limits.MaxWorkbookBytes))
	if err != nil {
		return nil, err
	}
	zipped, err := archive.OpenZip(windowed(file, o), o.place.memory)
	if err != nil {
		return nil, err
	}
	if xlsx.IsDocument(zipped) {
		return openWorkbook(zipped, file.Size(), o)
	}
	members, err := archive.ZipMembers(zipped, o.place.budget)
	if err != nil {
		return nil, err
	}
	return openMembers("zip", members, o)
}

func openTar(content io.Reader, o Options) (rows, error) {
	file, err := atRandom(content, o, smallArchive, o.Settings.WithDefaults().MaxArchiveBytes)
	if err != nil {
		return nil, err
	}
	members, err := archive.TarMembers(windowed(file, o), o.place.memory)
	if err != nil {
		return nil, err
	}
	return openMembers("tar", members, o)
}

// atRandom copies content of up to so many bytes. It reads a large file where it is, if the options allow that.
func atRandom(content io.Reader, o Options, small, mostCopied int64) (*io.SectionReader, error) {
	if o.At != nil && o.At.Size() > min(small, mostCopied) {
		o.place.budget.Earn(o.At.Size())
		return o.At, nil
	}
	copied := &spool.Spool{Grow: o.place.memory.Grower(allowance.Text)}
	o.place.atClose(copied.Close)
	if _, err := io.Copy(copied, io.LimitReader(content, mostCopied+1)); err != nil {
		return nil, err
	}
	if copied.Size() > mostCopied {
		return nil, &report.Error{
			Cause: fmt.Sprintf("the file needs a temporary copy of more than %d bytes", mostCopied),
			Cure:  "upload its data in smaller files, or raise `max_archive_bytes`",
		}
	}
	return io.NewSectionReader(copied, 0, copied.Size()), nil
}

// windowed turns the many small reads of an archive into few, if it is read where it is.
func windowed(file *io.SectionReader, o Options) *io.SectionReader {
	const window = 4 << 20
	if file != o.At {
		return file
	}
	o.place.memory.Take(allowance.Text, window)
	return io.NewSectionReader(spool.NewWindow(file, window), 0, file.Size())
}

func openMembers(kind string, members []archive.Member, o Options) (_ rows, err error) {
	if o.place.layers, err = input.Deeper(o.place.layers); err != nil {
		return nil, err
	}
	if members == nil {
		return nil, &report.Error{Cause: "the " + kind + " archive has no files", Cure: "make and upload it again", Scope: report.NotData}
	}
	o.place.archive = kind
	o.At = nil
	all := make([]part, len(members))
	for i, member := range members {
		all[i] = part{name: member.Name, open: func(o Options) (rows, error) {
			content, err := member.Open(o.place.memory)
			if err != nil {
				return nil, err
			}
			return openFile(content, o)
		}}
	}
	return openParts(parts.Members, all, o)
}
