package archive

import (
	"encoding/binary"
	"time"

	"github.com/klauspost/compress/s2"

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
