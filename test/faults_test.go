package test

import (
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

// bodyPause keeps loads open long enough to be struck.
const bodyPause = 6 * time.Millisecond

type fault struct {
	name   string
	weight int
	inject func(*storm)
}

var (
	killWorker   = fault{"kill -9 of a worker", 6, (*storm).killWorker}
	freezeWorker = fault{"SIGSTOP past ack_wait", 3, (*storm).freezeWorker}
	faults       = []fault{
		{"growth", 2, func(s *storm) { s.overwriteOften(s.grown, s.grown) }},
		{"corrections", 2, func(s *storm) { s.overwriteOften(s.corrected, s.restored) }},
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
		// The first fault is left alone, so that a load is sure to continue another.
		s.restless = i > 0 && s.random.IntN(2) == 0
		s.revisiting = i > 0 && s.random.IntN(3) == 0
		if i < len(faults) {
			s.endure(faults[i])
		} else {
			s.endure(lottery[s.random.IntN(len(lottery))])
		}
	}
	s.revise(s.files[0], s.corrected) // replaces the chain that the first fault grew
	loads := s.expectLastVersions()
	s.logRecoveries(loads)
	s.expectVariety(loads)
}

// expectVariety fails a run that was too calm to prove anything.
func (s *storm) expectVariety(loads map[string][]*testbed.Load) {
	var uploads, rows, messages int
	for _, history := range s.histories {
		uploads += len(history)
	}
	kinds := map[string]int{}
	for _, load := range slices.Concat(slices.Collect(maps.Values(loads))...) {
		rows += load.Rows
		messages += load.Messages
		kinds[load.Header("End")]++
		kinds["resumed"] += min(len(load.Attempts)-1, 1)
		kinds["replacing"] += min(len(load.Header("Replaces")), 1)
		kinds["continuing"] += min(len(load.Header("Continues")), 1)
	}
	s.t.Logf("%d faults, %d keys, %d uploads, %d events, %d rows, %d messages; loads: %v",
		*faultCount, len(s.histories), uploads, s.Stream("FILES").State.Msgs, rows, messages, kinds)
	for _, kind := range []string{"resumed", "replacing", "continuing"} {
		if kinds[kind] == 0 {
			s.t.Errorf("no load was %s", kind)
		}
	}
}

func TestFaultsAreNoticedWithoutTheFence(t *testing.T) {
	s := newStorm(t, 1, "nofence")
	for range 10 {
		s.endure(freezeWorker)
		s.Settle()
		if violations := s.histories.Violations(s.Loads()); violations != nil {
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
	s.logRecoveries(s.expectLastVersions())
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
	histories  testbed.Histories
	files      []string // the keys, but for probes
	delayed    []string // events that are yet to be sent
	recoveries map[string][]recovery
	// latest is the key of a file that is being loaded, and before is how things stood at its upload.
	latest string
	before mark
	// revisiting makes a fault strike an overwrite of an earlier file, and restless changes the file as it strikes.
	revisiting, restless bool
	// progress is by source, up to the sequence number seen.
	progress map[string]progress
	seen     uint64
}

type mark struct {
	time            time.Time
	messages, reads int
}

// packedVersion is the one that is uploaded compressed.
var packedVersion = testbed.Version{Rows: bigRows}

func newStorm(t *testing.T, servers int, tags string) *storm {
	t.Parallel()
	s := &storm{
		t: t, random: rand.New(rand.NewPCG(*faultSeed, 0)), packed: gzipped(t, big()),
		workers: map[string]*testbed.Worker{}, histories: testbed.Histories{}, progress: map[string]progress{}, recoveries: map[string][]recovery{},
	}
	var urls string
	s.servers, urls = testbed.Servers(t, servers)
	s.Bed = testbed.New(t, testbed.Options{NATS: urls, Tags: tags, Config: fmt.Sprintf("replicas: %d\nconcurrency: 4\nfeeds: [{name: storm}]", servers)})
	s.limitOutput(func() int64 { return -1 })
	s.S3.Misbehave(func(testbed.Request) testbed.Fault {
		if fault := s.s3Fault.Load(); fault != nil {
			return *fault
		}
		return testbed.Fault{Pause: bodyPause}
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

// upload adds a file, of which one in four is compressed.
func (s *storm) upload() {
	key := fmt.Sprintf("%04d.csv", len(s.histories))
	s.files = append(s.files, key)
	version := testbed.Version{Rows: s.someRows()}
	if s.random.IntN(4) == 0 {
		version = packedVersion
	}
	s.begin(key, version)
}

// begin uploads a version of what is then the latest file.
func (s *storm) begin(key string, version testbed.Version) {
	s.latest = key
	s.before = mark{time.Now(), s.progressOf(key).messages, len(s.S3.Requests("GET", key))}
	s.announce(s.put(key, version))
}

// endure injects a fault while a file is being published, and waits until a new file gets through.
func (s *storm) endure(f fault) {
	if s.revisiting {
		recent := s.files[max(len(s.files)-5, 0):]
		s.revise(recent[s.random.IntN(len(recent))], s.anyChange)
	} else {
		s.upload()
	}
	s.deliverDelayed()
	s.awaitPublishing()
	if s.restless {
		for range s.random.IntN(3) {
			s.overwrite(s.anyChange)
		}
	}
	f.inject(s)

	probe := fmt.Sprintf("%04d-probe.csv", len(s.histories))
	s.recoveries[f.name] = append(s.recoveries[f.name], recovery{s.before.time, time.Now(), s.latest, probe})
	s.Publish(s.put(probe, testbed.Version{Rows: 10}))
	s.awaitOK(probe, "work goes on after "+f.name)
}

// expectLastVersions lets the work end, and checks every row in the stream and in what `worker read` prints.
func (s *storm) expectLastVersions() map[string][]*testbed.Load {
	s.deliverDelayed()
	s.t.Logf("all events were settled %.1fs after the last fault", s.Settle().Seconds())
	loads := s.Loads()
	testbed.Equal(s.t, "violations", s.histories.Violations(loads), nil)
	testbed.Equal(s.t, "dead letters", s.Letters(), nil)
	s.ExpectReadAgrees(loads)
	return loads
}

// recovery is the end of one fault.
type recovery struct {
	uploaded, ended time.Time
	struck, probe   string
}

// secondsUntilOK is how long after the fault a key's next ok load ended.
func (r recovery) secondsUntilOK(loads []*testbed.Load) float64 {
	for _, load := range loads {
		if load.Header("End") == "ok" && load.Time.After(r.uploaded) {
			return max(load.Time.Sub(r.ended).Seconds(), 0)
		}
	}
	return 0
}

func (s *storm) logRecoveries(loads map[string][]*testbed.Load) {
	for _, name := range slices.Sorted(maps.Keys(s.recoveries)) {
		var fresh, struck []float64
		for _, r := range s.recoveries[name] {
			fresh = append(fresh, r.secondsUntilOK(loads[testbed.Source(r.probe)]))
			struck = append(struck, r.secondsUntilOK(loads[testbed.Source(r.struck)]))
		}
		slices.Sort(fresh)
		slices.Sort(struck)
		s.t.Logf("%-22s %3d times; median and longest seconds until a new file ended: %.2f, %.2f; until the struck file did: %.2f, %.2f",
			name, len(fresh), fresh[len(fresh)/2], slices.Max(fresh), struck[len(struck)/2], slices.Max(struck))
	}
}
