package parallel

// Service is a C function of the runtime that device code may call. The runtime's headers say what each does.
type Service string

// The services for any kernel.
const (
	Printf        Service = "__gpu2cpu_rt_vprintf"
	ReportAssert  Service = "__gpu2cpu_rt_report_assert"
	Malloc        Service = "__gpu2cpu_rt_malloc"
	Free          Service = "__gpu2cpu_rt_free"
	Clock         Service = "__gpu2cpu_rt_clock"
	IsCooperative Service = "__gpu2cpu_rt_is_cooperative"
	Processors    Service = "__gpu2cpu_rt_processors"
	DynamicShared Service = "__gpu2cpu_rt_dynamic_shared_bytes"
	Deadlock      Service = "__gpu2cpu_rt_deadlock"
	GridSync      Service = "__gpu2cpu_rt_grid_sync"
	WaitForBlocks Service = "__gpu2cpu_rt_wait_for_blocks"
	PartialSums   Service = "__gpu2cpu_rt_partial_sums"
	CountQueue    Service = "__gpu2cpu_rt_count"
)

// The marks that the frontend leaves for the sanitizer's pass.
const (
	// KeepAlive hides a private array from LLVM.
	KeepAlive Service = "__gpu2cpu_rt_keep"
	// AfterLoop stands at the end of a loop in the source.
	AfterLoop Service = "__gpu2cpu_rt_after_loop"
	// MustAlign says that the address of the next access has to be a multiple of a number.
	MustAlign Service = "__gpu2cpu_rt_must_align"
	// CopyStarted says that the bytes just written at an address come from an asynchronous copy. CommitCopies ends the
	// thread's group of those, and AwaitCopies waits for all but so many of its latest groups.
	CopyStarted  Service = "__gpu2cpu_rt_copy_started"
	CommitCopies Service = "__gpu2cpu_rt_commit_copies"
	AwaitCopies  Service = "__gpu2cpu_rt_await_copies"
)

// The sanitizer's services.
const (
	CheckEnter   Service = "__gpu2cpu_check_enter"
	CheckDeclare Service = "__gpu2cpu_check_declare"
	CheckLeave   Service = "__gpu2cpu_check_leave"
	CheckAccess  Service = "__gpu2cpu_check_access"
	CheckCopy    Service = "__gpu2cpu_check_copy"
	CheckFill    Service = "__gpu2cpu_check_fill"
	CheckMalloc  Service = "__gpu2cpu_check_malloc"
	CheckFree    Service = "__gpu2cpu_check_free"
	CheckAsync   Service = "__gpu2cpu_check_async"
	CheckCommit  Service = "__gpu2cpu_check_commit"
	CheckAwait   Service = "__gpu2cpu_check_await"
	CheckFence   Service = "__gpu2cpu_check_fence"
	CheckOffer   Service = "__gpu2cpu_check_offer"
	CheckShuffle Service = "__gpu2cpu_check_shuffle"
	CheckUse     Service = "__gpu2cpu_check_use"
)

var services = map[Service]struct{ params, results []Type }{
	Printf:        {[]Type{Ptr, Ptr}, []Type{I32}},
	ReportAssert:  {[]Type{Ptr, Ptr, I32, Ptr}, nil},
	Malloc:        {[]Type{I64}, []Type{Ptr}},
	Free:          {[]Type{Ptr}, nil},
	Clock:         {nil, []Type{I64}},
	IsCooperative: {nil, []Type{I32}},
	Processors:    {nil, []Type{I32}},
	DynamicShared: {nil, []Type{I32}},
	Deadlock:      {},
	GridSync:      {},
	WaitForBlocks: {[]Type{I32}, nil},
	CountQueue:    {[]Type{Ptr, Ptr, I32, I32}, nil},
	PartialSums:   {[]Type{Ptr, I32, I32}, []Type{Ptr}},

	KeepAlive:    {[]Type{Ptr}, nil},
	AfterLoop:    {},
	CopyStarted:  {[]Type{Ptr, I64}, nil},
	MustAlign:    {[]Type{Ptr, I32}, nil},
	CommitCopies: {},
	AwaitCopies:  {[]Type{I32}, nil},

	CheckEnter:   {[]Type{Ptr}, nil},
	CheckDeclare: {[]Type{Ptr, Ptr}, nil},
	CheckLeave:   {[]Type{I32}, nil},
	CheckAccess:  {[]Type{Ptr, Ptr, Ptr, I64, I64}, []Type{Ptr}},
	CheckCopy:    {[]Type{Ptr, Ptr, Ptr, Ptr, Ptr, Ptr, I64}, nil},
	CheckFill:    {[]Type{Ptr, Ptr, Ptr, I8, I64}, nil},
	CheckMalloc:  {[]Type{Ptr, I64}, []Type{Ptr}},
	CheckFree:    {[]Type{Ptr, Ptr}, nil},
	CheckAsync:   {[]Type{Ptr, Ptr, Ptr, I64}, nil},
	CheckCommit:  {},
	CheckAwait:   {[]Type{I32}, nil},
	CheckFence:   {[]Type{I1}, nil},
	CheckOffer:   {[]Type{Ptr}, nil},
	CheckShuffle: {[]Type{Ptr}, []Type{Ptr}},
	CheckUse:     {[]Type{Ptr}, nil},
}

// Service returns what a runtime op calls, or "" for any other op.
func (op *Op) Service() Service {
	if op.Code != OpRuntime {
		return ""
	}
	return Service(op.Symbol)
}

// Runtime creates a call of a service.
func (b *Builder) Runtime(service Service, args ...*Value) *Op {
	return b.Op(OpRuntime, Attrs{Symbol: string(service)}, services[service].results, args...)
}
