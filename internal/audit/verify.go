package audit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A Verifier checks a log's files, which it must be given with the oldest first.
type Verifier struct {
	Key *Key
	// Excerpt accepts a log that begins and ends anywhere.
	Excerpt bool
	// Head, if not nil, says where the log ends. Read it before the log, which may be growing.
	Head *Head
	// ToTheEnd says that the files include the one being written, so that they must reach Head.
	ToTheEnd bool
	// Payloads, if not empty, is the folder whose bodies are compared with their lines.
	Payloads string

	result Result
	runs   map[string]tip // the last line of each
	logs   map[string]int // the highest number in each
	last   position       // of the last chained line

	// Since the last chained line:
	unchained                digest
	firstUnchained, firstCut position
}

// A Result describes a log that is intact.
type Result struct {
	// Lines counts the chained lines, Unchained those from before the chain began, and Cut the unfinished ones.
	Lines, Unchained, Cut int
	// Lost counts the lines that sluice could not write.
	Lost int
	// Earlier counts the lines of the chain that come before the first file.
	Earlier int
	// Chains is more than one where replicas' lines are mixed.
	Chains int
	// EndChecked says that the head confirms the last line, whose mac is LastMAC.
	EndChecked bool
	LastMAC    string
	// Payloads counts the bodies that match their lines, and PayloadsGone those that are no longer there.
	Payloads, PayloadsGone int
}

type tip struct {
	seq int
	mac string
}

// A position is a line of a file. Its zero value is none.
type position struct {
	file string
	line int
}

func (p position) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: line %d %w", p.file, p.line, fmt.Errorf(format, args...))
}

// Read checks the next file. Its error names the first line that is wrong.
func (v *Verifier) Read(name string, log io.Reader) error {
	if v.runs == nil {
		v.runs, v.logs = map[string]tip{}, map[string]int{}
	}
	var fault error
	err := EachLine(log, func(number int, text []byte) error {
		fault = v.check(position{name, number}, text)
		return fault
	})
	if err != nil && fault == nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return fault
}

func (v *Verifier) check(at position, text []byte) error {
	line, chained := parseChained(text)
	switch {
	case chained:
		return v.checkChained(at, text, line)
	case IsCut(text):
		v.firstCut = cmp.Or(v.firstCut, at)
		v.result.Cut++
	case !bytes.HasPrefix(text, []byte(LineStart)):
		return at.errorf(`was changed, or is no audit line; from a container's log, keep only the lines that begin with %s`, LineStart)
	case v.result.Lines > 0:
		return at.errorf("has no valid chain: it was changed or added, or a sluice without the chain wrote it")
	default:
		v.firstUnchained = cmp.Or(v.firstUnchained, at)
		v.unchained.add(text)
	}
	return nil
}

func (v *Verifier) checkChained(at position, text []byte, line chainedLine) error {
	l := line.Link
	switch signed := isSignedBy(v.Key.lines, text); {
	case !signed && l.Key != v.Key.id:
		return at.errorf("was signed with another key, or was changed; verify with the audit.key or marker key that sluice ran with")
	case !signed:
		return at.errorf("was changed")
	}
	if err := cmp.Or(v.checkBetween(at, l), v.checkPlace(at, l), v.checkPayloads(at, line.Sent)); err != nil {
		return err
	}
	if v.result.Lines == 0 {
		v.result.Earlier = l.Seq - 1
	}
	v.runs[l.Run], v.logs[l.Log], v.last = tip{l.Seq, line.MAC}, max(v.logs[l.Log], l.Seq), at
	v.result.Lines++
	v.result.Lost += l.Lost
	v.result.Unchained += v.unchained.lines
	v.result.LastMAC = line.MAC
	v.unchained, v.firstUnchained, v.firstCut = digest{}, position{}, position{}
	return nil
}

// checkBetween checks that a line vouches for the lines without a mac that stand before it.
func (v *Verifier) checkBetween(at position, l *link) error {
	switch found := v.unchained.String(); {
	case found != "" && l.Unchained == "":
		return v.firstUnchained.errorf("has no valid chain, and no later line vouches for it; if a sluice without the chain wrote this whole file, leave it out")
	case found != "" && found != l.Unchained:
		return v.firstUnchained.errorf("or another before line %d was changed, removed or moved; they are older than the chain, and can only be checked together", at.line)
	case found == "" && l.Unchained != "" && !v.Excerpt:
		return at.errorf("followed lines from an earlier sluice, which were removed")
	case v.firstCut.line > 0 && !l.AfterCut && !l.First && !l.Stream:
		return v.firstCut.errorf("was changed or added: it is unfinished, and no crash explains that")
	}
	return nil
}

// checkPlace checks that a line follows the one that it was written after.
func (v *Verifier) checkPlace(at position, l *link) error {
	const misplaced = "is out of place: it was moved or repeated, or the files are not given with the oldest first"
	own, runSeen := v.runs[l.Run]
	if runSeen && l.Seq <= own.seq {
		return at.errorf(misplaced)
	}
	opens := v.result.Lines == 0
	if l.Prev == "" {
		if !opens && !l.Stream {
			return at.errorf("begins a new chain: it was moved, the files are not given with the oldest first, or they belong to different logs")
		}
		return nil
	}
	before, seen := v.runs[cmp.Or(l.After, l.Run)]
	switch {
	case seen && before.seq == l.Seq-1 && before.mac == l.Prev:
	case seen && before.seq >= l.Seq && l.After != "": // two runs wrote at once, without the lock
	case !seen && opens && l.First: // the log was rotated
	case !seen && v.Excerpt && (opens || l.Stream):
	case !seen && (opens || l.Stream):
		return at.errorf("is number %d of its chain, and the lines before it were removed or moved; if this is meant to be part of a log, add --excerpt", l.Seq)
	default:
		return at.errorf("does not follow the line that it was written after: a line was removed here, or moved")
	}
	return nil
}

func (v *Verifier) checkPayloads(at position, sent []Attempt) error {
	for _, attempt := range sent {
		if v.Payloads == "" || attempt.Payload == "" {
			continue
		}
		switch kept, err := matchPayload(v.Payloads, attempt, v.Key); {
		case err != nil:
			return at.errorf("names the payload %s: %w", attempt.Payload, err)
		case kept:
			v.result.Payloads++
		default:
			v.result.PayloadsGone++
		}
	}
	return nil
}

// Finish checks the log's end, once every file has been read.
func (v *Verifier) Finish() (Result, error) {
	switch {
	case v.unchained.lines > 0:
		return Result{}, v.firstUnchained.errorf("has no chain, nor has any other: an earlier sluice wrote them, or the chain was stripped; `sluice report` still reads them")
	case v.result.Lines == 0:
		return Result{}, errors.New("there is no whole line to verify")
	}
	v.result.Chains = len(v.logs)
	if v.Excerpt {
		return v.result, nil
	}
	if err := v.checkEnd(); err != nil {
		return Result{}, err
	}
	if v.firstCut.line > 0 && !v.result.EndChecked {
		return Result{}, v.firstCut.errorf("is unfinished, by a crash or by a change; to check only the lines before it, add --excerpt")
	}
	return v.result, nil
}

func (v *Verifier) checkEnd() error {
	if v.Head == nil {
		return nil
	}
	reached, ends := v.logs[v.Head.Log], v.Head.Ends
	switch {
	case reached >= v.Head.Seq, !v.ToTheEnd && slices.Contains(ends, reached):
		v.result.EndChecked = true
		return nil
	case !v.ToTheEnd && (reached == 0 || len(ends) == endsKept && reached < ends[0]): // the head knows nothing of these files
		return nil
	case v.firstCut.line > 0:
		return v.firstCut.errorf("was changed: it is unfinished, and sluice wrote it whole")
	}
	return position{v.last.file, v.last.line + 1}.errorf("was removed: sluice wrote more lines than these; if this is an earlier copy of the log, add --excerpt")
}
