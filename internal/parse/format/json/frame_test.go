package json

import (
	"io"
	"testing"
)

func FuzzTransposedFramesAreValid(f *testing.F) {
	f.Add(`{"k":{"3":1, "7":[2]},"w":{"3":"e\n","7":null}}`)
	f.Add(`{"index":["a",1],"columns":["k"],"data":[[1],[ ]],"n":{}}`)
	f.Add(`{"k":[1,2],"w":[{},NaN]}`)
	f.Fuzz(func(t *testing.T, text string) {
		const depth = 16
		frame := readFrame(probe([]byte(text), depth))
		isFrame := frame.isSplit() || frame.isEven('{') || frame.isEven('[')
		if frame.stop < 0 || !isFrame {
			return
		}
		rows, err := io.ReadAll(newTransposer(frame, nil))
		if err != nil || probe(rows, depth+1).skip(0, 0) != len(rows) {
			t.Errorf("%q became %q, %v", text, rows, err)
		}
	})
}
