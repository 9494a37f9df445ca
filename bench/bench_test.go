package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"arrowfeed/internal/testbed"
)

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, "baseline") {
		main()
		return
	}
	testbed.Main(m)
}

func newRig(t *testing.T) *rig {
	r, err := startRig(t.Context(), testbed.Build(t, ""))
	testbed.Must(t, err)
	t.Cleanup(func() { testbed.Must(t, r.close()) })
	r.rounds = 1
	r.historyLoads = 100
	return r
}

func fileInput(t *testing.T, content string) input {
	path := filepath.Join(t.TempDir(), "input.csv")
	testbed.Must(t, os.WriteFile(path, []byte(content), 0o600))
	in, err := readInput(path, 0)
	testbed.Must(t, err)
	return in
}

func TestEveryScenarioStoresItsRows(t *testing.T) {
	in, err := readInput("", 2e6)
	testbed.Must(t, err)
	r := newRig(t)
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			if s.name == "sync" {
				r.postgres = testbed.NewPostgres(t).URL
			}
			if lines, err := s.run(t.Context(), r, in); err != nil || len(lines) == 0 {
				t.Errorf("it gave %d lines: %v", len(lines), err)
			}
		})
	}
}

func TestMissingDataFailsTheRun(t *testing.T) {
	r, file := newRig(t), fileInput(t, "id,text\n"+strings.Repeat("1,"+strings.Repeat("wide ", 60)+"row\n", stockChunkRows)).whole()
	longer := workload{objects: []object{{append(slices.Clone(file.content), "2,more\n"...), file.rows + 1}}}
	for _, who := range []contender{worker, stock, relay} {
		_, err := r.load(t.Context(), who, workload{objects: []object{file}})
		testbed.Must(t, err)
		if r.verify(t.Context(), who, longer) == nil {
			t.Errorf("a row that %s did not store went unnoticed", who)
		}
	}
}

func TestSlowStoreHoldsAConnectionToItsSpeed(t *testing.T) {
	spent, err := newRig(t).load(t.Context(), relay, workload{objects: []object{{content: make([]byte, 16e6)}}, slow: true})
	testbed.Must(t, err)
	if least := slowDelay.Seconds() + 16e6/slowBytesPerSecond; spent.wall.Seconds() < least {
		t.Errorf("16 MB took %v, want %.2f s or more", spent.wall, least)
	}
}

func TestFilesAreCutBetweenRecords(t *testing.T) {
	first, second := object{[]byte("a,b\n1,\"x\ny\"\n"), 1}, object{[]byte("a,b\n2,z\n3,z\n"), 2}
	testbed.Equal(t, "objects", fileInput(t, "a,b\n1,\"x\ny\"\n2,z\n3,z\n4,z\n").cut(3, 10), []object{first, second, first})
}
