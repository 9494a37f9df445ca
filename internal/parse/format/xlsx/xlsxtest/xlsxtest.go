// Package xlsxtest writes small workbooks for tests.
package xlsxtest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
)

// Cell styles of the test workbooks.
const testStyles = `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd\ hh:mm"/><numFmt numFmtId="165" formatCode="0.0&quot; days&quot;"/>
<numFmt numFmtId="166" formatCode="00000"/><numFmt numFmtId="167" formatCode="&quot;&lt;&quot;0.00"/></numFmts>
<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="21"/><xf numFmtId="165"/>
<xf numFmtId="166"/><xf numFmtId="167"/><xf numFmtId="46"/><xf numFmtId="71"/><xf numFmtId="55"/></cellXfs></styleSheet>`

const testStrings = `<sst><si><t>0075</t></si><si><r><t xml:space="preserve">a &amp; </t></r><r><t>"b"_x000A_c</t></r><rPh><t>guide</t></rPh></si></sst>`

// Zip makes an archive of named parts.
func Zip(t testing.TB, parts map[string]string) string {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range parts {
		method := zip.Store // starting a compressor costs more than reading a small workbook
		if len(content) > 4<<10 {
			method = zip.Deflate
		}
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		if err == nil {
			_, err = io.WriteString(w, content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// Workbook names its sheets S1, S2 and so on. One that starts with "hidden" is; "1904" sets that system.
func Workbook(t testing.TB, sheets ...string) string {
	t.Helper()
	parts := map[string]string{"xl/styles.xml": testStyles, "xl/sharedStrings.xml": testStrings}
	index, links := "", `<Relationship Id="a" Type="x/styles" Target="styles.xml"/><Relationship Id="b" Type="x/sharedStrings" Target="/xl/sharedStrings.xml"/>`
	epoch1904 := false
	for i, rows := range sheets {
		state := "visible"
		if strings.HasPrefix(rows, "hidden") {
			state = "hidden"
		}
		epoch1904 = epoch1904 || strings.HasPrefix(rows, "1904")
		index += fmt.Sprintf(`<sheet name="S%d" state="%s" r:id="r%[1]d"/>`, i+1, state)
		links += fmt.Sprintf(`<Relationship Id="r%d" Type="x/worksheet" Target="sheets/%[1]d.xml"/>`, i+1)
		rows, after, _ := strings.Cut(rows, endOfRows)
		parts[fmt.Sprintf("xl/sheets/%d.xml", i+1)] = `<?xml version="1.0"?><worksheet><sheetData>` + rows + endOfRows + after + `</worksheet>`
	}
	parts["xl/workbook.xml"] = fmt.Sprintf(`<workbook xmlns:r="r"><workbookPr date1904="%t"/><sheets>%s</sheets></workbook>`, epoch1904, index)
	parts["xl/_rels/workbook.xml.rels"] = "<Relationships>" + links + "</Relationships>"
	return Zip(t, parts)
}

const endOfRows = "</sheetData>"

// Merged follows a sheet's rows with merged ranges, such as A2:A3.
func Merged(ranges ...string) string {
	return endOfRows + `<mergeCells><mergeCell ref="` + strings.Join(ranges, `"/><mergeCell ref="`) + `"/></mergeCells>`
}

// Sheet writes rows whose cells are split by |. A cell is a number, text, or XML as it is.
func Sheet(rows ...string) string {
	var out strings.Builder
	for _, row := range rows {
		out.WriteString("<row>")
		for cell := range strings.SplitSeq(row, "|") {
			switch {
			case cell == "":
				out.WriteString(`<c s="1"/>`)
			case cell[0] == '<':
				out.WriteString(cell)
			case strings.Trim(cell, "0123456789.") == "":
				out.WriteString("<c><v>" + cell + "</v></c>")
			default:
				out.WriteString(`<c t="inlineStr"><is><t>` + cell + "</t></is></c>")
			}
		}
		out.WriteString("</row>")
	}
	return out.String()
}

// Styled is a number cell: 1 a date, 2 a date and time, 3 a time, 4 a number with words,
// 5 five digits, 6 a bound, 7 a duration, 8 a Thai date, 9 an East Asian date or time.
func Styled(style int, serial string) string {
	return fmt.Sprintf(`<c s="%d"><v>%s</v></c>`, style, serial)
}
