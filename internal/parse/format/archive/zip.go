package archive

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/charmap"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/input"
	"arrowfeed/internal/parse/report"
)

// IsZip reports whether a file starts as a zip archive does, or a workbook.
func IsZip(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

// OpenZip reads an archive's directory.
func OpenZip(file *io.SectionReader, memory *allowance.Account) (*zip.Reader, error) {
	listing := &directory{source{file}, memory}
	archive, err := zip.NewReader(listing, file.Size())
	listing.memory = nil
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, damaged(err)
	}
	if len(archive.File) > MostMembers {
		return nil, tooMany()
	}
	if err := checkStart(archive, source{file}); err != nil {
		return nil, damaged(err)
	}
	chargeWindows(archive, memory)
	return archive, nil
}

// directory asks for what the library makes of the bytes that it reads, while it has an account.
type directory struct {
	source
	memory *allowance.Account
}

func (d *directory) ReadAt(p []byte, offset int64) (int, error) {
	const growth = 6
	d.memory.Take(allowance.Directory, growth*len(p))
	return d.source.ReadAt(p, offset)
}

// chargeWindows says whose account the members in zstd that are opened next go on.
func chargeWindows(archive *zip.Reader, memory *allowance.Account) {
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, func(src io.Reader) io.ReadCloser { return input.NewZstd(src, memory) })
}

// checkStart wants the file's first member in its directory. Of archives that were joined end to end, that lists only the last.
func checkStart(archive *zip.Reader, file io.ReaderAt) error {
	var header [30]byte
	if _, err := file.ReadAt(header[:], 0); err != nil {
		return err
	}
	name, extra := binary.LittleEndian.Uint16(header[26:]), binary.LittleEndian.Uint16(header[28:])
	first := int64(len(header)) + int64(name) + int64(extra)
	for _, member := range archive.File {
		if offset, err := member.DataOffset(); err != nil || offset == first {
			return err
		}
	}
	return errors.New("its directory leaves out its first member, as when two archives are joined")
}

// ZipMembers spends the sizes that the members declare, which the library then holds them to.
func ZipMembers(archive *zip.Reader, budget *input.Budget) (members []Member, err error) {
	for _, file := range archive.File {
		name := zipName(file)
		if !file.Mode().IsRegular() || isClutter(name) {
			continue
		}
		if err := budget.Spend("archive", int64(min(file.UncompressedSize64, math.MaxInt64/2))); err != nil {
			return nil, err
		}
		members = append(members, Member{Name: name, Open: func(memory *allowance.Account) (io.Reader, error) {
			chargeWindows(archive, memory)
			return openZipped(file)
		}})
	}
	return members, nil
}

// zipName reads a name that is not UTF-8 in code page 437, as the format says.
func zipName(file *zip.File) string {
	if utf8.ValidString(file.Name) {
		return cleanName(file.Name)
	}
	name, _ := charmap.CodePage437.NewDecoder().String(file.Name) // it has a character for every byte
	return cleanName(name)
}

func openZipped(file *zip.File) (io.Reader, error) {
	if file.Flags&1 != 0 {
		return nil, &report.Error{Cause: "it is encrypted", Cure: "make the archive with no password"}
	}
	content, err := file.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, &report.Error{Cause: fmt.Sprintf("it is compressed by zip's method %d", file.Method), Cure: "make the archive with Deflate"}
	}
	if err != nil {
		return nil, damaged(err)
	}
	return blaming{closing{content}}, nil
}

// closing gives the decompressor back to its pool at the end of the content.
type closing struct{ io.ReadCloser }

func (c closing) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	if err == io.EOF {
		_ = c.Close() // it has been read whole, and checked
	}
	return n, err
}
