package model

import "slices"

const callsPerBlock = 1024

// callList holds a ledger's calls in blocks, so that a long list is never copied as it grows.
type callList struct {
	full [][]LedgerCall
	last []LedgerCall
}

func (c *callList) len() int { return len(c.full)*callsPerBlock + len(c.last) }

func (c *callList) at(i int) *LedgerCall {
	if block := i / callsPerBlock; block < len(c.full) {
		return &c.full[block][i%callsPerBlock]
	}
	return &c.last[i%callsPerBlock]
}

func (c *callList) add(id string) *LedgerCall {
	if len(c.last) == callsPerBlock {
		c.full, c.last = append(c.full, c.last), make([]LedgerCall, 0, callsPerBlock)
	}
	c.last = append(c.last, LedgerCall{ID: id})
	return &c.last[len(c.last)-1]
}

func (c *callList) slice() []LedgerCall {
	if len(c.full) == 0 {
		return c.last
	}
	return slices.Concat(append(slices.Clip(c.full), c.last)...)
}
