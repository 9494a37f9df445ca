package readings

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/infer"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

const none = -1

// mapping is the settings applied to one file. Columns are positions in its blocks.
type mapping struct {
	*settings.Readings
	rules *infer.Rules
	// names are those of the file's columns, made unique.
	names    []string
	namer    schema.Namer
	declared map[string]infer.Declaration // by `columns`

	timestamp []int
	// timestampHeading is the headings of those columns together.
	timestampHeading string
	// guessedTimestamp says that other columns have dates or times too.
	guessedTimestamp bool
	// instrument is none when all rows are of one, which is instrumentName.
	instrument     int
	instrumentName string
	// variables are those of the wide layout, or those listed for the long one.
	variables []variable

	name, value int
	// keys are the key columns that are neither the timestamp nor the instrument.
	keys        []int
	keyedByTime bool
}

// variable is a measurement.
type variable struct {
	infer.Declaration
	column   int
	source   string // the column's name, or in the long layout the name as written
	name     string
	gathered *gathered // its column, once a pivot has made one
}

func (m *mapping) long() bool { return m.Layout == "long" }

func (m *mapping) emitsValues() bool { return m.Emit == "values" }

func newMapping(sample *cells.Block, s settings.Parser, key string, rules *infer.Rules) (*mapping, error) {
	m := &mapping{
		Readings: s.Readings, rules: rules, declared: infer.Declarations(s.Columns),
		instrument: none, name: none, value: none,
	}
	for _, c := range sample.Columns {
		m.namer.Reserve(c.Name)
	}
	m.nameColumns(sample)
	if err := m.findNamed(sample); err != nil {
		return nil, err
	}
	if m.timestamp == nil {
		if err := m.findTimestamp(sample); err != nil {
			return nil, err
		}
	} else if m.emitsValues() {
		m.survey(sample) // its columns are read one by one, and each may need a later one's evidence
	}
	for _, c := range m.timestamp {
		m.timestampHeading += infer.Heading(&sample.Columns[c]) + " | "
	}
	m.keyedByTime = m.keys == nil || containsAll(m.keys, m.timestamp)
	m.keys = slices.DeleteFunc(m.keys, m.isInEveryKey)
	m.addVariables(sample, 0)
	return m, m.nameInstrument(key)
}

func containsAll(columns, wanted []int) bool {
	for _, c := range wanted {
		if !slices.Contains(columns, c) {
			return false
		}
	}
	return true
}

// isInEveryKey reports whether a column tells points apart without being among the keys.
func (m *mapping) isInEveryKey(c int) bool {
	return c == m.instrument || m.keyedByTime && slices.Contains(m.timestamp, c)
}

// findNamed finds the columns that the settings name. Its error is for the first that the file lacks.
func (m *mapping) findNamed(sample *cells.Block) (err error) {
	find := func(setting string, reference settings.Literal) int {
		position := m.find(string(reference))
		if position == none && err == nil {
			err = &report.Error{
				Cause: fmt.Sprintf("`readings.%s` names the column %s, but the file has only %s",
					setting, report.Excerpt(string(reference)), report.Names(m.names)),
				Cure: "correct the name, or give a position from 1",
			}
		}
		return position
	}
	for _, reference := range m.Timestamp.Columns {
		m.timestamp = append(m.timestamp, find("timestamp.columns", reference))
	}
	if m.Instrument.Column != "" {
		m.instrument = find("instrument.column", m.Instrument.Column)
	}
	if m.long() {
		m.name = find("name_column", m.NameColumn)
		m.value = find("value_column", m.ValueColumn)
		for _, reference := range m.KeyColumns {
			m.keys = append(m.keys, find("key_columns", reference))
		}
	}
	for _, v := range m.Variables {
		position := none
		source := string(v.Column)
		if !m.long() {
			position = find("variables", v.Column)
		}
		if position != none {
			source = m.names[position]
		}
		m.variables = append(m.variables, m.newVariable(sample, position, source, v))
	}
	return err
}

func (m *mapping) nameColumns(block *cells.Block) {
	for _, c := range block.Columns[len(m.names):] {
		m.names = append(m.names, m.namer.Next(c.Name))
	}
}

// extend takes in the keys that a JSON file shows after its sample.
func (m *mapping) extend(block *cells.Block) {
	known := len(m.names)
	m.nameColumns(block)
	m.addVariables(block, known)
}

// find reads a name, in any case if none is exact, or else a position from 1.
func (m *mapping) find(reference string) int {
	for _, matches := range []func(string) bool{
		func(name string) bool { return name == reference || m.declared[name].Rename == reference },
		func(name string) bool { return strings.EqualFold(name, reference) },
	} {
		if position := slices.IndexFunc(m.names, matches); position != none {
			return position
		}
	}
	if number, err := strconv.Atoi(reference); err == nil && number >= 1 && number <= len(m.names) {
		return number - 1
	}
	return none
}

// survey lets every column share its evidence. It returns their likely kinds, and counts those of dates or times.
func (m *mapping) survey(sample *cells.Block) (kinds []schema.Kind, temporal int) {
	kinds = make([]schema.Kind, len(sample.Columns))
	for c := range kinds {
		likely := infer.Survey(&sample.Columns[c].Column, m.rules).Likely()
		kinds[c] = likely.Kind
		if likely.IsTemporal() {
			temporal++
		}
	}
	return kinds, temporal
}

// findTimestamp chooses the timestamp's columns when the settings name none.
func (m *mapping) findTimestamp(sample *cells.Block) error {
	kinds, temporal := m.survey(sample)
	m.timestamp = timestampAmong(kinds)
	if m.timestamp == nil {
		return &report.Error{
			Cause: "none of the columns " + report.Names(m.names) + " holds dates or timestamps",
			Cure:  timestampCure,
		}
	}
	m.guessedTimestamp = temporal > len(m.timestamp)
	return nil
}

const (
	timestampCure = "set `readings.timestamp.columns` and `readings.timestamp.format`"
	centuryCure   = "set `century_start` to the first of the hundred years that two digits stand for"
)

// timestampAmong takes the first column of timestamps, or of dates with times beside them, or else of dates.
func timestampAmong(kinds []schema.Kind) []int {
	isTime := func(c int) bool { return c >= 0 && c < len(kinds) && kinds[c] == schema.Time }
	for c, kind := range kinds {
		switch {
		case kind == schema.Timestamp:
			return []int{c}
		case kind == schema.Date && isTime(c+1):
			return []int{c, c + 1}
		case kind == schema.Date && isTime(c-1):
			return []int{c, c - 1}
		}
	}
	if date := slices.Index(kinds, schema.Date); date != none {
		return []int{date}
	}
	return nil
}

// addVariables makes variables of the other columns from a position on, when the settings list none.
func (m *mapping) addVariables(block *cells.Block, from int) {
	if m.Variables != nil || m.long() {
		return
	}
	for c := from; c < len(m.names); c++ {
		if c != m.instrument && !slices.Contains(m.timestamp, c) {
			m.variables = append(m.variables, m.newVariable(block, c, m.names[c], settings.Variable{}))
		}
	}
}

func (m *mapping) newVariable(block *cells.Block, position int, source string, given settings.Variable) variable {
	v := variable{Declaration: m.declared[source], column: position, source: source}
	v.name = cmp.Or(given.Name, v.Rename, source)
	v.Rename = ""
	v.Unit = cmp.Or(given.Unit, v.Unit)
	if written := max(position, m.value); written != none {
		v.Unit = cmp.Or(v.Unit, block.Columns[written].Unit)
	}
	if t, err := schema.ParseType(given.Type); err == nil {
		v.Type = &t
		v.BySetting = true
	}
	return v
}

func (m *mapping) nameInstrument(key string) error {
	m.instrumentName = cmp.Or(string(m.Instrument.Name), key, "-")
	if m.Instrument.Key == "" {
		return nil
	}
	pattern, err := regexp.Compile(m.Instrument.Key)
	if err != nil {
		return err
	}
	group := min(1, pattern.NumSubexp()) // the whole match, if the pattern has no group
	if match := pattern.FindStringSubmatch(key); match != nil && match[group] != "" {
		m.instrumentName = match[group]
		return nil
	}
	return &report.Error{
		Cause: fmt.Sprintf("the key %s does not name an instrument, because %s does not match it", report.Excerpt(key), report.Excerpt(m.Instrument.Key)),
		Cure:  "correct `instrument.key`, or send the file to another feed",
	}
}

func (m *mapping) prefixed(instrument, variable string) string {
	if !m.PrefixVariables || instrument == "" {
		return variable
	}
	return instrument + "_" + variable
}

func (m *mapping) namesOf(columns ...int) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = m.names[c]
	}
	return names
}

// leftOut lists the columns that the long layout has no place for.
func (m *mapping) leftOut() (names []string) {
	if !m.long() {
		return nil
	}
	used := slices.Concat(m.timestamp, []int{m.instrument, m.name, m.value})
	if !m.emitsValues() {
		used = append(used, m.keys...)
	}
	for c, name := range m.names {
		if !slices.Contains(used, c) {
			names = append(names, name)
		}
	}
	return names
}

func (m *mapping) unlistedVariable(block *cells.Block, name []byte) variable {
	return m.newVariable(block, none, string(name), settings.Variable{})
}
