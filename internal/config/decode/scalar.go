package decode

import (
	"encoding"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/goccy/go-yaml/ast"
)

func (d *decoder) scalar(node ast.Node, path string, into reflect.Value) {
	if _, ok := node.(ast.ScalarNode); !ok {
		d.fail(node, path, "expected one value here, not a list or a mapping")
		return
	}
	if err := setScalar(asWritten(node), path, into); err != nil {
		d.fail(node, path, "%v", err)
	}
}

// asWritten keeps -999.0 and NULL those words.
func asWritten(scalar ast.Node) string {
	if text, ok := scalar.(*ast.StringNode); ok {
		return text.Value
	}
	return scalar.GetToken().Value
}

func setScalar(text, path string, into reflect.Value) (err error) {
	switch target := into.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		err = target.UnmarshalText([]byte(text))
	case *time.Duration:
		*target, err = duration(text)
	case *bool:
		*target, err = boolean(text)
	case *float64:
		*target, err = number(text)
	case *int, *int64:
		var whole int64
		whole, err = integer(text, path)
		into.SetInt(whole)
	default:
		into.SetString(text)
	}
	return err
}

func duration(text string) (time.Duration, error) {
	value, err := time.ParseDuration(text)
	if err != nil || value < 0 {
		return 0, fmt.Errorf("%q is not a duration; write one such as 500ms, 30s or 72h", text)
	}
	return value, nil
}

func boolean(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true":
		return true, nil
	case "false":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}

func number(text string) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number", text)
	}
	return value, nil
}

// integer also takes a size for any key that counts bytes.
func integer(text, path string) (int64, error) {
	value, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
	switch {
	case err == nil:
		return value, nil
	case strings.HasSuffix(path, "_bytes"):
		return Size(text)
	}
	return 0, fmt.Errorf("%q is not a whole number", text)
}

// Size reads a number of bytes, written as 1048576, 1MiB or 10GB.
func Size(text string) (int64, error) {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes > 1<<62 {
		return 0, fmt.Errorf("%q is not a size; write one such as 512MiB or 20GB", text)
	}
	return int64(bytes), nil
}
