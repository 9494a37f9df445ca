package schema

import (
	"fmt"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
)

// Kind is a family of types. The zero Kind is text.
type Kind uint8

// The kinds of column.
const (
	String Kind = iota
	Bool
	Int
	Float
	Decimal
	Date
	Time
	Timestamp
	List
	Struct
)

// MaxPrecision is the most digits that a decimal column holds.
const MaxPrecision = 38

// Type is the type of a column. The members of a nested type are in its Field.
type Type struct {
	Kind             Kind
	Nanos, UTC       bool // of a Timestamp
	Precision, Scale int  // of a Decimal
}

var kindNames = [...]string{
	String: "string", Bool: "bool", Int: "int64", Float: "float64", Decimal: "decimal",
	Date: "date32", Time: "time64[us]", Timestamp: "timestamp", List: "list", Struct: "struct",
}

var typesByName = map[string]Type{
	"string": {}, "text": {},
	"bool": {Kind: Bool}, "boolean": {Kind: Bool},
	"int64": {Kind: Int}, "int": {Kind: Int}, "integer": {Kind: Int},
	"float64": {Kind: Float}, "float": {Kind: Float}, "double": {Kind: Float}, "number": {Kind: Float},
	"date32": {Kind: Date}, "date": {Kind: Date},
	"time64[us]": {Kind: Time}, "time64": {Kind: Time}, "time": {Kind: Time},
	"timestamp": {Kind: Timestamp}, "timestamp[us]": {Kind: Timestamp},
	"timestamp[ns]":        {Kind: Timestamp, Nanos: true},
	"timestamp[us,tz=utc]": {Kind: Timestamp, UTC: true},
	"timestamp[ns,tz=utc]": {Kind: Timestamp, Nanos: true, UTC: true},
	"list":                 {Kind: List}, "struct": {Kind: Struct},
}

// ParseType reads a type as String writes it, or by a common short name.
func ParseType(name string) (Type, error) {
	compact := strings.ToLower(strings.ReplaceAll(name, " ", ""))
	if t, ok := typesByName[compact]; ok {
		return t, nil
	}
	t := Type{Kind: Decimal}
	if _, err := fmt.Sscanf(compact, "decimal(%d,%d)", &t.Precision, &t.Scale); err != nil || t.String() != compact {
		return Type{}, fmt.Errorf("%q is not a type; use string, bool, int64, float64, decimal(p,s), date, time or timestamp", name)
	}
	if t.Precision < 1 || t.Precision > MaxPrecision || t.Scale < 0 || t.Scale > t.Precision {
		return Type{}, fmt.Errorf("%q is out of range; use a precision from 1 to %d and a scale from 0 to the precision", name, MaxPrecision)
	}
	return t, nil
}

func (t Type) String() string {
	switch t.Kind {
	case Decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case Timestamp:
		return t.Arrow().String()
	default:
		return kindNames[t.Kind]
	}
}

// MarshalText stores a type by name, so that the order of the kinds is free to change.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (t *Type) UnmarshalText(name []byte) (err error) {
	*t, err = ParseType(string(name))
	return err
}

// IsNumber reports whether values of the type are written as numbers.
func (t Type) IsNumber() bool { return t.Kind == Int || t.Kind == Float || t.Kind == Decimal }

// IsTemporal reports whether values of the type are written as dates or times.
func (t Type) IsTemporal() bool { return t.Kind == Date || t.Kind == Time || t.Kind == Timestamp }

// IsNested reports whether the type has members.
func (t Type) IsNested() bool { return t.Kind == List || t.Kind == Struct }

// Arrow returns the Arrow type of a type that is not nested.
func (t Type) Arrow() arrow.DataType {
	switch t.Kind {
	case Bool:
		return arrow.FixedWidthTypes.Boolean
	case Int:
		return arrow.PrimitiveTypes.Int64
	case Float:
		return arrow.PrimitiveTypes.Float64
	case Decimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case Date:
		return arrow.FixedWidthTypes.Date32
	case Time:
		return arrow.FixedWidthTypes.Time64us
	case Timestamp:
		stamp := &arrow.TimestampType{Unit: arrow.Microsecond}
		if t.Nanos {
			stamp.Unit = arrow.Nanosecond
		}
		if t.UTC {
			stamp.TimeZone = "UTC"
		}
		return stamp
	default:
		return arrow.BinaryTypes.String
	}
}

var kindsByArrowID = map[arrow.Type]Kind{
	arrow.STRING: String, arrow.BOOL: Bool, arrow.INT64: Int, arrow.FLOAT64: Float, arrow.DECIMAL128: Decimal,
	arrow.DATE32: Date, arrow.TIME64: Time, arrow.TIMESTAMP: Timestamp, arrow.LIST: List, arrow.STRUCT: Struct,
}

func typeFromArrow(from arrow.DataType) (Type, error) {
	kind, ok := kindsByArrowID[from.ID()]
	if !ok {
		return Type{}, fmt.Errorf("arrowfeed does not write the type %s", from)
	}
	t := Type{Kind: kind}
	switch from := from.(type) {
	case *arrow.TimestampType:
		t.Nanos, t.UTC = from.Unit == arrow.Nanosecond, from.TimeZone != ""
	case *arrow.Decimal128Type:
		t.Precision, t.Scale = int(from.Precision), int(from.Scale)
	}
	return t, nil
}
