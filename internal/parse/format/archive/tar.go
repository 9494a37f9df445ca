package archive

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/report"
)

const (
	tarBlock = 512
	// memberBytes is about what is kept of a member beside its name.
	memberBytes = 128
)

// IsTar reports whether a file starts as a tar archive does.
func IsTar(head []byte) bool {
	const magicAt = 257
	return len(head) > magicAt && head[magicAt-1] == 0 && bytes.HasPrefix(head[magicAt:], []byte("ustar"))
}

// TarMembers passes over the archive's headers.
func TarMembers(file *io.SectionReader, memory *allowance.Account) (members []Member, err error) {
	content := io.NewSectionReader(source{file}, 0, file.Size())
	entries := tar.NewReader(content)
	var end int64 // of the last entry
	for count := 0; count <= MostMembers; count++ {
		header, err := entries.Next()
		if err == io.EOF {
			more, err := skipPadding(content)
			if err != nil || !more {
				return members, cmp.Or(err, checkTarEnd(end, file.Size()))
			}
			entries = tar.NewReader(content) // archives that were joined end to end
			continue
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return nil, damaged(err)
		}
		start, _ := content.Seek(0, io.SeekCurrent) // that cannot fail
		name := cleanName(header.Name)
		memory.Take(allowance.Directory, memberBytes+len(name))
		end = start
		size := header.Size // the rest of a header may be large
		member := Member{Name: strings.Clone(name), Open: func(*allowance.Account) (io.Reader, error) {
			return io.NewSectionReader(content, start, size), nil
		}}
		switch {
		case isSparse(header):
			member.Open = refusal("it is stored as a sparse file")
		case header.Typeflag == tar.TypeLink:
			member.Open = refusal("it is stored as a link to another member")
		case header.Typeflag != tar.TypeReg:
			continue
		default:
			end += header.Size
		}
		if !isClutter(name) {
			members = append(members, member)
		}
	}
	return nil, tooMany()
}

// skipPadding passes over blocks of zeros, and reports whether anything follows them.
func skipPadding(content *io.SectionReader) (more bool, err error) {
	var block [tarBlock]byte
	for {
		n, err := io.ReadFull(content, block[:])
		if len(bytes.Trim(block[:n], "\x00")) > 0 {
			_, err = content.Seek(int64(-n), io.SeekCurrent)
			return true, err
		}
		if err == io.EOF || errors.Is(err, io.ErrUnexpectedEOF) && n > 0 {
			return false, nil
		}
		if err != nil {
			return false, err
		}
	}
}

func isSparse(header *tar.Header) bool {
	return header.Typeflag == tar.TypeGNUSparse || header.PAXRecords["GNU.sparse.major"] != "" || header.PAXRecords["GNU.sparse.map"] != ""
}

func refusal(cause string) func(*allowance.Account) (io.Reader, error) {
	return func(*allowance.Account) (io.Reader, error) {
		return nil, &report.Error{Cause: cause, Cure: "make the archive with plain copies of its files"}
	}
}

// checkTarEnd wants the block of zeros that ends an archive, since the library takes one that is cut between members as whole.
func checkTarEnd(lastEnd, size int64) error {
	if size-lastEnd < tarBlock {
		return damaged(io.ErrUnexpectedEOF)
	}
	return nil
}
