package test

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"arrowfeed/internal/testbed"
)

var (
	faultCount = flag.Int("faults", 10, "how many faults TestEveryRowOnceThroughFaults injects")
	faultSeed  = flag.Uint64("seed", 1, "the seed of the fault tests")
)

type fault struct {
	name   string
	weight int
	inject func(*storm)
}

var (
	killWorker   = fault{"kill -9 of a worker", 6, (*storm).killWorker}
	freezeWorker = fault{"SIGSTOP past ack_wait", 3, (*storm).freezeWorker}
	faults       = []fault{
		killWorker,
		freezeWorker,
		{"cut bodies", 3, func(s *storm) { s.spoilS3(testbed.Fault{Cut: true, After: 50_000 + s.random.IntN(500_000)}) }},
		{"503s", 3, func(s *storm) { s.spoilS3(testbed.Fault{Status: http.StatusServiceUnavailable, Code: "SlowDown"}) }},
		{"full output stream", 2, (*storm).fillOutput},
		{"server restart", 1, func(s *storm) { s.restart(s.servers[s.random.IntN(len(s.servers))], syscall.SIGTERM) }},
		{"SIGKILL of the leader", 1, (*storm).killLeader},
	}
)

func TestEveryRowOnceThroughFaults(t *testing.T) {
	s := newStorm(t, 3, "")
	var lottery []fault
	for _, f := range faults {
		lottery = append(lottery, slices.Repeat([]fault{f}, f.weight)...)
	}
	for i := range *faultCount {
		if i < len(faults) {
			s.endure(faults[i])
		} else {
			s.endure(lottery[s.random.IntN(len(lottery))])
		}
	}
	t.Logf("all events were settled %.1fs after the last fault", s.Settle().Seconds())
	loads := s.ExpectOnce(s.want)
	testbed.Equal(t, "dead letters", s.Letters(), nil)

	var rows, messages, resumed int
	for _, found := range loads {
		rows += found[0].Rows
		messages += found[0].Messages
		resumed += min(len(found[0].Attempts)-1, 1)
	}
	t.Logf("%d faults, %d files, %d events, %d rows, %d messages; %d loads were written by more than one attempt",
		*faultCount, len(s.want), s.Stream("FILES").State.Msgs, rows, messages, resumed)
	s.logRecoveries(loads)
	if resumed == 0 {
		t.Error("no fault struck in the middle of a load")
	}
}

func TestFaultsAreNoticedWithoutTheFence(t *testing.T) {
	s := newStorm(t, 1, "nofence")
	for range 10 {
		s.endure(freezeWorker)
		s.Settle()
		if violations := testbed.Violations(s.Loads(), s.want); violations != nil {
			t.Logf("as expected: %.200s", violations[0])
			return
		}
	}
	t.Error("the reader found nothing wrong, so the fault test proves nothing")
}

func TestRestartOfTheOnlyServer(t *testing.T) {
	s := newStorm(t, 1, "")
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		s.endure(fault{name: signal.String(), inject: func(s *storm) { s.restart(s.servers[0], signal) }})
	}
	s.logRecoveries(s.ExpectOnce(s.want))
}

// storm is three workers under a steady load of files.
type storm struct {
	*testbed.Bed
	t          *testing.T
	random     *rand.Rand
	servers    []*testbed.Server
	workers    map[string]*testbed.Worker
	s3Fault    atomic.Pointer[testbed.Fault]
	packed     []byte
	want       map[string]int
	latest     string // the key of a file that is being loaded
	recoveries map[string][]recovery
	// ends has the End header of each source's last message, up to the sequence number seen.
	ends map[string]string
	seen uint64
}

func newStorm(t *testing.T, servers int, tags string) *storm {
	t.Parallel()
	s := &storm{
		t: t, random: rand.New(rand.NewPCG(*faultSeed, 0)), packed: gzipped(t, big()),
		workers: map[string]*testbed.Worker{}, want: map[string]int{}, ends: map[string]string{}, recoveries: map[string][]recovery{},
	}
	var urls string
	s.servers, urls = testbed.Servers(t, servers)
	s.Bed = testbed.New(t, testbed.Options{NATS: urls, Tags: tags, Config: fmt.Sprintf("replicas: %d\nconcurrency: 4\nfeeds: [{name: storm}]", servers)})
	s.limitOutput(func() int64 { return -1 })
	s.S3.Misbehave(func(testbed.Request) testbed.Fault {
		if fault := s.s3Fault.Load(); fault != nil {
			return *fault
		}
		return testbed.Fault{Pause: 6 * time.Millisecond} // keeps loads open long enough to be struck
	})
	for range 3 {
		s.addWorker()
	}
	for _, w := range s.workers {
		w.AwaitOutput(t, `"msg":"ready"`)
	}
	return s
}

func (s *storm) addWorker() {
	w := s.Launch()
	s.workers[w.Name] = w
}

// upload adds a file, of which one in four is compressed and one in three announced twice.
func (s *storm) upload() {
	s.latest = fmt.Sprintf("%04d.csv", len(s.want))
	cut := big()[:midway+s.random.IntN(1<<20)]
	content := cut[:bytes.LastIndexByte(cut, '\n')+1]
	s.want[s.latest] = bytes.Count(content, []byte("\n")) - 1
	if s.random.IntN(4) == 0 {
		content = s.packed
		s.want[s.latest] = bigRows
	}
	s.Upload(s.latest, content)
	if s.random.IntN(3) == 0 {
		s.Announce(s.latest)
	}
}

// endure injects a fault while a file is being published, and waits until a new file gets through.
func (s *storm) endure(f fault) {
	s.upload()
	testbed.Eventually(s.t, "the file is being published", func() bool { return s.stored(s.latest, "") })
	time.Sleep(time.Duration(s.random.IntN(60)) * time.Millisecond)
	f.inject(s)

	probe := fmt.Sprintf("%04d-probe.csv", len(s.want))
	s.recoveries[f.name] = append(s.recoveries[f.name], recovery{time.Now(), s.latest, probe})
	s.want[probe] = 10
	s.Upload(probe, testbed.Table(0, 10, 0))
	testbed.Eventually(s.t, "work goes on after "+f.name, func() bool { return s.stored(probe, "ok") })
}

// recovery is the end of one fault.
type recovery struct {
	ended         time.Time
	struck, probe string
}

func (s *storm) logRecoveries(loads map[string][]*testbed.Load) {
	for _, name := range slices.Sorted(maps.Keys(s.recoveries)) {
		var fresh, struck []float64
		for _, r := range s.recoveries[name] {
			after := func(key string) float64 { return max(loads[testbed.Source(key)][0].Time.Sub(r.ended).Seconds(), 0) }
			fresh = append(fresh, after(r.probe))
			struck = append(struck, after(r.struck))
		}
		slices.Sort(fresh)
		slices.Sort(struck)
		s.t.Logf("%-22s %3d times; median and longest seconds until a new file ended: %.2f, %.2f; until the struck file did: %.2f, %.2f",
			name, len(fresh), fresh[len(fresh)/2], slices.Max(fresh), struck[len(struck)/2], slices.Max(struck))
	}
}
