package json

import (
	"strings"

	"arrowfeed/internal/parse/report"
)

// pathNotices say where the records were found, and what became of the rest of the document.
func (s *Source) pathNotices() []report.Notice {
	if s.path == nil {
		return s.loneRecordNotices()
	}
	unkept := s.wrapper.unkept()
	if s.lone == nil && len(unkept) == 0 {
		return nil
	}
	notice := report.Infof("the records are those under %s (set `records_path` to choose others, or to [] for the whole object)", quotePath(s.path))
	if s.wrapper.column != nil {
		notice.Text += "; keys before them are in the column " + wrapperColumn
	}
	if len(unkept) > 0 {
		notice.Text += "; these keys beside them were left out: " + quoteKeys(unkept)
	}
	if s.lone != nil && !s.wrapsRecords() && (!s.HasList() || s.lone.bySize() != nil) {
		notice.Level = report.Warning // there are none, and they may be elsewhere
	}
	return []report.Notice{notice}
}

// loneRecordNotices point out a list that fills a record, unless the feed has settled what such a file is.
func (s *Source) loneRecordNotices() []report.Notice {
	if s.lone == nil || len(s.feed.Columns) > 0 {
		return nil
	}
	if s.evenLists {
		return []report.Notice{report.Infof("the file's one object was read as one record; set `orient` to columns if its lists are the columns of a table")}
	}
	l := s.lone.bySize()
	if l == nil {
		return nil
	}
	return []report.Notice{report.Infof("the file's one object was read as one record; set `records_path` if the records are those under %s", quotePath(l.path))}
}

func quotePath(path []string) string { return report.Excerpt(strings.Join(path, ".")) }

// quoteKeys gives the first keys with their values, since the notice is the only trace that they leave.
func quoteKeys(keys []sideKey) string {
	const mostValues = 20
	var quoted []string
	for _, k := range keys[:min(len(keys), mostValues)] {
		quoted = append(quoted, report.Excerpt(k.name)+": "+report.Plain(k.value))
	}
	if len(keys) > mostValues {
		quoted = append(quoted, report.Names(namesOf(keys[mostValues:])))
	}
	return strings.Join(quoted, ", ")
}
