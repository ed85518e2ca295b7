package archive

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"sync"
	"time"

	"github.com/klauspost/compress/s2"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

const (
	// A block holds at most 1<<placeBits events, and takes no more once it has blockBytes.
	placeBits  = 7
	blockBytes = 64 << 10
	// A block's id is the second of its newest event, and then serialBits that keep ids apart.
	// So an index that is read backwards gives the newest first.
	serialBits = 22
	keyBytes   = 8
	// largestBlock is the most that a sound block can hold.
	largestBlock = blockBytes + 2*model.MaxEventBytes
)

// firstBlockAt is the lowest id of a block whose newest event is from this second.
func firstBlockAt(at time.Time) int64 {
	const latest = 1<<(63-placeBits-serialBits) - 1
	return min(max(at.Unix(), 0), latest) << serialBits
}

// latestIn is a time that no event of a block is after.
func latestIn(block int64) time.Time { return time.Unix(block>>serialBits+1, -1) }

// block is a run of one session's events.
type block struct {
	id int64
	// first is the position of its first event in the session's log.
	first int
	// keys holds each event's key, and bodies the events themselves, compressed.
	keys, bodies []byte
}

func (b *block) len() int { return len(b.keys) / keyBytes }

func (b *block) key(place int) uint64 { return binary.LittleEndian.Uint64(b.keys[place*keyBytes:]) }

// storedKey differs for a queued input, so that a later save replaces it by its processed copy.
func storedKey(e model.Event) uint64 {
	if e.Queued {
		return ^e.Key()
	}
	return e.Key()
}

func pack(events []model.Event) (keys, bodies []byte) {
	size := 0
	for i := range events {
		size += binary.MaxVarintLen32 + len(events[i].Raw)
	}
	plain := make([]byte, 0, size)
	for _, e := range events {
		keys = binary.LittleEndian.AppendUint64(keys, storedKey(e))
		plain = binary.AppendUvarint(plain, uint64(len(e.Raw)))
		plain = append(plain, e.Raw...)
	}
	return keys, s2.Encode(nil, plain)
}

// unpack returns the bytes of each event.
func (b *block) unpack() ([][]byte, error) {
	if size, err := s2.DecodedLen(b.bodies); err != nil || size > largestBlock {
		return nil, errBroken
	}
	plain, err := s2.Decode(nil, b.bodies)
	if err != nil {
		return nil, errBroken
	}
	var events [][]byte
	for len(plain) > 0 {
		size, width := binary.Uvarint(plain)
		if width <= 0 || size > uint64(len(plain)-width) {
			return nil, errBroken
		}
		events, plain = append(events, plain[width:][:size]), plain[width:][size:]
	}
	if len(events) != b.len() {
		return nil, errBroken
	}
	return events, nil
}

const blockOfSession = `SELECT b.first, b.keys, b.bodies FROM blocks b JOIN sessions s ON s.id = b.session WHERE s.source = ? AND s.session = ? AND `

// reader reads one session's blocks, and keeps the last.
type reader struct {
	archive *Archive
	key     Key
	block   block
	events  [][]byte
}

func (r *reader) fetch(condition string, args ...any) error {
	ctx := context.Background()
	return r.archive.use(ctx, func(db *database) error {
		var b block
		err := db.reader.QueryRowContext(ctx, blockOfSession+condition, append([]any{r.key.Source, r.key.ID}, args...)...).Scan(&b.first, &b.keys, &b.bodies)
		if err != nil {
			return err
		}
		events, err := b.unpack()
		if err == nil {
			r.block, r.events = b, events
		}
		return err
	})
}

// log is a session's events as the archive has them. Like any log, it serves one goroutine.
type log struct {
	reader
	length int
}

// Log returns a session's events, which are read as they are asked for. It is empty where the archive has none.
func (a *Archive) Log(ctx context.Context, key Key) (model.Log, error) {
	l := &log{reader: reader{archive: a, key: key}}
	err := a.use(ctx, func(db *database) error {
		return db.reader.QueryRowContext(ctx, `SELECT events FROM sessions WHERE source = ? AND session = ?`, key.Source, key.ID).Scan(&l.length)
	})
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return l, err
}

// LogByName is [Archive.Log] for a key that the archive gave, which has the source's name.
func (a *Archive) LogByName(ctx context.Context, named model.SessionKey) (model.Log, error) {
	key := Key{ID: named.ID}
	err := a.use(ctx, func(db *database) error {
		return db.reader.QueryRowContext(ctx, `SELECT source FROM sources CROSS JOIN sessions ON source = identity
			WHERE name = ? AND session = ? ORDER BY events DESC`, named.Source, named.ID).Scan(&key.Source)
	})
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	return a.Log(ctx, key)
}

func (l *log) Len() int { return l.length }

func (l *log) Mark(i int) model.Mark { return l.Event(i).Mark() }

func (l *log) Event(i int) model.Event {
	holds := func() bool { return i >= l.block.first && i < l.block.first+len(l.events) }
	if !holds() && (l.fetch(`b.first <= ? ORDER BY b.first DESC LIMIT 1`, i) != nil || !holds()) {
		return wire.StandIn(nil, errors.New("it is no longer in the archive"))
	}
	return wire.DecodeOrStandIn(l.events[i-l.block.first])
}

// Shelf gives one session's events by their keys. It is safe for concurrent use.
type Shelf struct {
	mu sync.Mutex
	reader
}

// Shelf returns a session's shelf, which has read nothing yet.
func (a *Archive) Shelf(key Key) *Shelf {
	return &Shelf{reader: reader{archive: a, key: key}}
}

// Raw returns the event with this key, or nil.
func (s *Shelf) Raw(key uint64) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if raw := s.inBlock(key); raw != nil || key == 0 {
		return raw
	}
	// A log is mostly read in order, so the blocks on either side are tried before all the rest.
	wanted, from := binary.LittleEndian.AppendUint64(nil, key), s.block.first
	if s.fetch(`b.first BETWEEN ? AND ? AND instr(b.keys, ?)`, from-1<<placeBits, from+1<<placeBits, wanted) != nil {
		_ = s.fetch(`instr(b.keys, ?) ORDER BY b.first DESC`, wanted) // If it fails, the key is not in the block.
	}
	return s.inBlock(key)
}

func (s *Shelf) inBlock(key uint64) []byte {
	for place := range s.events {
		if key != 0 && s.block.key(place) == key {
			return s.events[place]
		}
	}
	return nil
}
