package docker

import (
	"encoding/json"
	"strings"
	"syscall"
)

// refusedCalls are the system calls that a container with nested_sandbox is still refused. They are those that
// Docker refuses by default, but for what bubblewrap needs: clone with namespaces, unshare, mount, umount2 and pivot_root.
const refusedCalls = `
	acct add_key bpf clock_settime clock_settime64 create_module delete_module fanotify_init finit_module
	fsconfig fsmount fsopen fspick get_kernel_syms get_mempolicy init_module io_uring_enter io_uring_register
	io_uring_setup ioperm iopl kcmp kexec_file_load kexec_load keyctl lookup_dcookie mbind migrate_pages mount_setattr
	move_mount move_pages nfsservctl open_by_handle_at open_tree pciconfig_iobase pciconfig_read pciconfig_write
	perf_event_open pidfd_getfd process_madvise query_module quotactl quotactl_fd reboot request_key set_mempolicy
	set_mempolicy_home_node setdomainname sethostname setns settimeofday stime swapoff swapon _sysctl sysfs syslog
	uselib userfaultfd ustat vhangup vm86 vm86old`

// vsockFamily is AF_VSOCK, a way from a container to its virtual machine's host that no network setting closes.
const vsockFamily = 40

type seccompProfile struct {
	DefaultAction string        `json:"defaultAction"`
	Syscalls      []seccompRule `json:"syscalls"`
}

type seccompRule struct {
	Names  []string          `json:"names"`
	Action string            `json:"action"`
	Errno  syscall.Errno     `json:"errnoRet"`
	Args   []seccompArgument `json:"args,omitempty"`
}

type seccompArgument struct {
	Index int    `json:"index"`
	Value int    `json:"value"`
	Op    string `json:"op"`
}

// nestingProfile is the seccomp profile for nested_sandbox. Docker has no way to add to its own, so this stands in for it.
func nestingProfile() string {
	const refuse = "SCMP_ACT_ERRNO"
	profile, _ := json.Marshal(seccompProfile{DefaultAction: "SCMP_ACT_ALLOW", Syscalls: []seccompRule{
		{Names: strings.Fields(refusedCalls), Action: refuse, Errno: syscall.EPERM},
		{Names: []string{"socket"}, Action: refuse, Errno: syscall.EPERM, Args: []seccompArgument{{Value: vsockFamily, Op: "SCMP_CMP_EQ"}}},
	}})
	return string(profile)
}
