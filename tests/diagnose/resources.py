"""Disks, locks, memory and lost events, each with its healthy twins."""
from scene import ASLEEP, BLOCKED, IDLE, Scene, expect, findings, run_command

APP, OWNER, HOG = ("app", 4, 120), ("owner", 5, 120), ("hog", 6, 49)
DISK = "state device 8388608 sda"


def read(scene, start, length, cpu, task, blocks=True):
    request = f"dev=8388608 rwbs=R sector={round(start * 80)} nr_sector=8"
    scene.event(start, cpu, f"block_rq_issue {request}")
    if blocks:
        scene.switch(start, cpu, IDLE, BLOCKED)
    scene.event(start + length, cpu, "irq_handler_entry irq=30 name=ahci")
    scene.event(start + length, cpu, f"flags=8 block_rq_complete {request}")
    if blocks:
        scene.wake(start + length, cpu, task, cpu, "flags=8")
    scene.event(start + length, cpu, "irq_handler_exit irq=30 ret=1")
    if blocks:
        scene.switch(start + length, cpu, task)


def reading(count, length):
    scene = Scene(DISK)
    scene.start(99, 0, APP)
    for step in range(count):
        read(scene, 100 + step * (length + 0.1), length, 0, APP)
    scene.switch(101 + count * (length + 0.1), 0, IDLE, ASLEEP)
    return scene


expect(reading(10, 20), ("disk", 4, "sda", 200, 100, 120), says=["app (tid 4)", "the disk sda"], shows="200.000 ms")
expect(reading(1, 80), ("disk", 4, "sda", 80, 100, 180))
expect(reading(2, 20))
expect(reading(1000, 0.2))

# Requests that block nobody count too, and those in flight together count once.
scene = Scene(DISK)
scene.start(99, 0, APP)
for start in (100, 110):
    read(scene, start, 90, 0, APP, blocks=False)
expect(scene, ("disk", 4, "sda", 100, 100, 190), shows="sda")
# The evidence leaves out the requests of others.
scene.start(499, 1, OWNER)
read(scene, 500, 20, 1, OWNER, blocks=False)
evidence = run_command(findings(scene.write("scene.dat"))[0]["next_command"])
assert evidence.count("app[4]") == 2 and "owner" not in evidence, evidence
# They keep nobody off a CPU, and so do not explain a hog.
scene.start(110.5, 0, HOG)
scene.switch(260.5, 0, APP, ASLEEP)
expect(scene, ("starvation", 4, "hog", 150, 110.5, 260.5), ("disk", 4, "sda", 100, 100, 190))


def contention(length, scene, call=None):
    scene.start(50, 0, APP)
    scene.event(100, 0, f"sys_enter id={call}" if call else "contention_begin lock_addr=0xffff888000001000 flags=32")
    scene.switch(100, 0, IDLE, ASLEEP if call else BLOCKED)
    scene.wake(99.99 + length, 1, APP, 0)
    scene.switch(100 + length, 0, APP)
    scene.event(100 + length, 0, f"sys_exit id={call} ret=0" if call else "contention_end lock_addr=0xffff888000001000")
    return scene


def with_owner():
    scene = Scene(DISK)
    scene.start(60, 1, OWNER)
    return scene


expect(contention(200, with_owner()), ("lock", 4, "mutex", 200, 100, 300), says=["owner (tid 5) held"], shows="owner")
expect(contention(20, with_owner()))
expect(contention(200, with_owner(), call=73), ("lock", 4, "flock", 199.99, 100, 299.99))
expect(contention(200, with_owner(), call=202))

# The holder's own trouble is the root, unless only the waiter is asked about.
scene = with_owner()
read(scene, 105, 190, 1, OWNER)
expect(contention(200, scene), ("disk", 5, "sda", 190, 105, 295))
expect(scene, ("lock", 4, "mutex", 200, 100, 300), options=["-n", "app"])


def spinning(length):
    scene = Scene()
    scene.start(99, 0, APP)
    for step in range(500):
        scene.event(100 + step, 0, "contention_begin lock_addr=0xffff888000001000 flags=1")
        scene.event(100 + step + length * (1.5 if step == 7 else 1), 0, "contention_end lock_addr=0xffff888000001000")
    scene.switch(600, 0, IDLE, ASLEEP)
    return scene


expect(spinning(0.4), ("lock", 4, "spinlock", 200.2, 107, 107.6), says=["500 times"], shows="200.200 ms")
expect(spinning(0.04))


def reclaiming(length, task=APP, event="mm_vmscan_direct_reclaim"):
    scene = Scene(DISK, "state cgroup 4 /db")
    scene.start(99, 0, task)
    scene.event(100, 0, f"{event}_begin")
    scene.event(100 + length, 0, f"{event}_end")
    return scene


expect(reclaiming(30), ("reclaim", 4, "direct", 30, 100, 130), shows="30.000 ms")
expect(reclaiming(30, event="mm_vmscan_memcg_reclaim"), ("reclaim", 4, "cgroup", 30, 100, 130), says=["cgroup /db"])
expect(reclaiming(2))
expect(reclaiming(600, ("kcompactd0", 4, 120), "mm_compaction"))
# The disk that a task waits for while it reclaims is no second finding.
scene = reclaiming(100)
read(scene, 110, 80, 0, APP)
expect(scene, ("reclaim", 4, "direct", 100, 100, 200))
# That holds if a shorter finding lies in the same reclaim.
scene = reclaiming(500)
read(scene, 110, 80, 0, APP)
for step in range(70):
    scene.softirq(300 + step, 300.9 + step, 0)
expect(scene, ("reclaim", 4, "direct", 500, 100, 600), ("interrupts", 4, "NET_RX", 63, 300, 369.9))


def preempted(scene, start, end):
    scene.start(start, 0, HOG)
    scene.switch(end, 0, APP, ASLEEP)
    return scene


# Memory is not to blame for the time in which a task that reclaims is preempted.
expect(preempted(reclaiming(21), 100.5, 120.5))
expect(preempted(reclaiming(201), 100.5, 300.5), ("starvation", 4, "hog", 200, 100.5, 300.5))
expect(preempted(reclaiming(230), 110, 310), ("starvation", 4, "hog", 200, 110, 310),
       ("reclaim", 4, "direct", 30, 100, 330))


def stuck(length):
    scene = Scene()
    scene.start(99, 0, APP)
    scene.event(99.5, 0, "sys_enter id=74")
    scene.switch(100, 0, IDLE, BLOCKED)
    scene.start(100 + length, 0, APP)
    scene.event(101 + length, 0, "sys_exit id=74 ret=0")
    return scene


expect(stuck(700), ("blocked", 4, "fsync", 700, 100, 800))
expect(stuck(100))


def lossy(length, count=1):
    scene = Scene()
    for step in range(100):
        scene.irq(step + 0.999, step + 1, 1)
    scene.event(100 + length, 1, f"lost count={count}")
    scene.irq(100 + length, 100.001 + length, 1)
    return scene


expect(lossy(200), ("loss", 0, "lost", 200, 100, 300), says=["CPU 1, 20.0%"])
expect(lossy(200), options=["--time", "1.4,"])
expect(lossy(200), options=["-C", "0"])
expect(lossy(2))
expect(lossy(2, 50), ("loss", 0, "lost", 2, 100, 102))
# A window that ends where the gap does has lost nothing, and one that barely cuts it has lost little.
for window in (",1.1", "1.3,", "1.2999,"):
    expect(lossy(200, 50), options=["--time", window])
