"""Inversion, throttling, starvation and imbalance, each with its healthy twins."""
from scene import ASLEEP, IDLE, Scene, expect, findings

HIGH, MEDIUM, LOW = ("high", 1, 9), ("medium", 2, 49), ("low", 3, 89)
APP, OTHER = ("app", 4, 120), ("other", 5, 120)


def inversion(call=202, asleep_from=100, hog=MEDIUM, holder=LOW, until=300):
    scene = Scene()
    scene.start(10, 0, HIGH)
    if call is not None:
        scene.event(asleep_from - 1, 0, f"sys_enter id={call}")
        scene.event(until + 1.5, 0, f"sys_exit id={call} ret=0")
    scene.switch(asleep_from, 0, IDLE, ASLEEP)
    scene.start(90, 1, holder)
    scene.start(101, 1, hog)
    scene.switch(until - 1, 1, holder, ASLEEP)
    scene.wake(until, 1, HIGH, 0)
    scene.switch(until + 0.01, 0, HIGH)
    scene.switch(until + 1, 1, IDLE, ASLEEP)
    scene.switch(until + 2, 0, IDLE, ASLEEP)
    return scene


# The holder's starvation has the same root, so it is a finding only for whoever asks about the holder.
INVERTED, STARVED = ("inversion", 1, "medium", 200, 100, 300), ("starvation", 3, "medium", 198, 101, 299)
expect(inversion(), INVERTED, says=["high (tid 1, RT 90)", "low (tid 3, RT 10)", "medium (tid 2, RT 50)", "CPU 1"],
       shows="kept off CPU 1")
expect(inversion(call=None), INVERTED)
expect(inversion(until=104), ("inversion", 1, "medium", 4, 100, 104))
expect(inversion(), INVERTED, options=["-n", "high"])
expect(inversion(), STARVED, options=["-t", "3"])
expect(inversion(), options=["-p", "2"])
expect(inversion(), INVERTED, options=["-C", "0"])
expect(inversion(), ("inversion", 1, "medium", 50, 150, 200), options=["--time", "1.15,1.2"])
expect(inversion(), options=["--time", "1.4,"])
# A call that has no name, for want of an architecture, may be for a lock.
assert findings(inversion().write("unnamed.dat"))[0]["kind"] == "inversion"
# A read() waits for input, a hog above the sleeper inverts nothing, and neither does a short wait in a long sleep.
expect(inversion(call=0), STARVED)
expect(inversion(hog=("medium", 2, 5)), STARVED)
expect(inversion(asleep_from=20, until=110))

# The threads of a pool are one hog, whichever of them preempts the holder.
scene = Scene()
scene.start(10, 0, HIGH)
scene.start(10, 1, LOW)
for thread, start in enumerate((100, 300, 500)):
    scene.switch(start, 0, IDLE, ASLEEP)
    scene.start(start + 1, 1, ("pool", 20 + thread, 49))
    scene.switch(start + 99, 1, LOW, ASLEEP)
    scene.wake(start + 100, 1, HIGH, 0)
    scene.switch(start + 100.01, 0, HIGH)
expect(scene, ("inversion", 1, "pool", 300, 100, 200))

# The lock's holder waits for a second lock, whose holder is the one kept off its CPU.
LINK = ("link", 6, 79)
scene = Scene(cpus=3)
scene.start(10, 0, HIGH)
scene.start(10, 2, LINK)
scene.start(10, 1, LOW)
scene.switch(99, 2, IDLE, ASLEEP)
scene.switch(100, 0, IDLE, ASLEEP)
scene.start(101, 1, MEDIUM)
scene.switch(297, 1, LOW, ASLEEP)
scene.wake(298, 1, LINK, 2)
scene.switch(298, 2, LINK)
scene.wake(300, 2, HIGH, 0)
scene.switch(300.01, 0, HIGH)
expect(scene, INVERTED, says=["low (tid 3"])


def quota(pause, timer="sched_cfs_period_timer", task=APP):
    scene = Scene("state cgroup 4 /web")
    scene.start(90, 0, task)
    for start in (100, 200, 300):
        scene.switch(start, 0, IDLE)
        scene.timer(start + pause, start + pause, 0, timer)
        scene.switch(start + pause, 0, task)
    scene.switch(400, 0, IDLE, ASLEEP)
    return scene


expect(quota(90), ("throttling", 4, "cgroup quota", 270, 100, 190), says=["cgroup /web", "3 times"], shows="270.000 ms")
expect(quota(90, "sched_rt_period_timer", HIGH), ("throttling", 1, "RT throttling", 270, 100, 190))
expect(quota(0.5))
expect(quota(90), options=["-C", "1"])
# Without the scheduler's timer nothing shows throttling, but the wait is a finding all the same.
expect(quota(90, "hrtimer_wakeup"), ("imbalance", 4, "idle", 270, 100, 190))

# A task that is moved unseen to an idle CPU did not wait there.
scene = Scene()
scene.start(90, 0, APP)
scene.start(100, 0, MEDIUM)
scene.switch(300, 1, APP)
expect(scene, ("imbalance", 4, "idle", 200, 100, 300), says=["queued on another CPU", "sched_migrate_task"])
scene.event(100.001, 0, "sched_migrate_task comm=app pid=4 prio=120 orig_cpu=0 dest_cpu=1")
expect(scene, ("imbalance", 4, "idle", 199.999, 100.001, 300), says=["its own CPU 1 was idle"])


def hogged(length, victim=APP, hog=MEDIUM):
    scene = Scene("state cgroup 2 /batch")
    scene.start(90, 0, victim)
    scene.start(100, 0, hog)
    scene.switch(100 + length, 0, victim, ASLEEP)
    scene.switch(110 + length, 0, IDLE, ASLEEP)
    return scene


expect(hogged(200), ("starvation", 4, "medium", 200, 100, 300), says=["medium (tid 2, RT 50)", "cgroup /batch"],
       shows="200.000 ms")
expect(hogged(50), ("starvation", 4, "medium", 50, 100, 150))
expect(hogged(49))
expect(hogged(30), ("starvation", 4, "medium", 30, 100, 130), options=["--time", "1.09,1.14"])
expect(hogged(30), ("starvation", 4, "medium", 30, 100, 130), options=["--param", "noticeable=20ms"])
expect(hogged(200, hog=OTHER), ("starvation", 4, "other", 200, 100, 300), says=["No fair turn"])
expect(hogged(200, hog=("irq/24-eth0", 2, 49)), ("interrupts", 4, "irq/24-eth0", 200, 100, 300))
# Housekeeping and niced tasks are meant to wait, unless they are stuck or asked about.
for patient in (("kworker/0:1", 4, 120), ("ext4lazyinit", 4, 120), ("backup", 4, 139)):
    expect(hogged(200, patient))
    expect(hogged(600, patient), ("starvation", 4, "medium", 600, 100, 700))
    expect(hogged(200, patient), ("starvation", 4, "medium", 200, 100, 300), options=["-t", "4"])

# A flood explains no wait of which it has under half.
scene = hogged(200)
for step in range(60):
    scene.softirq(100.1 + step, 101 + step, 0)
expect(scene, ("starvation", 4, "medium", 146, 100, 300), ("interrupts", 4, "NET_RX", 54, 100.1, 160))

# A hog does not mind a slow handler, but another real-time task does, and a very slow one is a fault anyway.
scene = hogged(200)
scene.irq(150, 155, 0)
expect(scene, ("starvation", 4, "medium", 195, 100, 300))
scene.start(400, 1, HIGH)
scene.irq(500, 503, 1)
expect(scene, ("starvation", 4, "medium", 195, 100, 300), ("interrupts", 1, "eth0", 3, 500, 503))
scene = hogged(200)
scene.irq(150, 180, 0)
expect(scene, ("starvation", 4, "medium", 170, 100, 300), ("interrupts", 0, "eth0", 30, 150, 180))


def not_preempted(length):
    scene = Scene()
    scene.start(90, 0, APP)
    scene.wake(100, 1, HIGH, 0)
    scene.switch(100 + length, 0, HIGH)
    scene.switch(100.1 + length, 0, APP, ASLEEP)
    return scene


expect(not_preempted(3), ("starvation", 1, "app", 3, 100, 103), says=["Preemption or interrupts were off"])
expect(not_preempted(0.9))
# Fair turns and cgroups' weights have no bearing on a real-time task.
expect(not_preempted(60), ("starvation", 1, "app", 60, 100, 160), says=["RT throttling or the fair server"])
expect(hogged(200, ("peer", 4, 49)), ("starvation", 4, "medium", 200, 100, 300))
assert "fair" not in findings("scene.dat")[0]["summary"]

# A task that makes itself real-time was an ordinary one while it waited for that turn.
scene = Scene()
scene.start(90, 0, APP)
scene.wake(100, 1, OTHER, 0)
scene.switch(103, 0, OTHER)
scene.current[0] = ("other", 5, 49)
scene.switch(200, 0, APP, ASLEEP)
scene.switch(201, 0, IDLE, ASLEEP)
for options in ([], ["--time", "1.1005,1.1025"]):
    assert not findings(scene.write("scene.dat"), "-t", "5", *options)


def taking_turns(turns, neighbour=None, other=OTHER):
    scene = Scene()
    if neighbour:
        scene.start(50, 1, neighbour)
    scene.start(100, 0, APP)
    scene.wake(104, 0, other, 0)
    for turn in range(1, turns):
        scene.switch(100 + 4 * turn, 0, other if turn % 2 else APP)
    scene.switch(100 + 4 * turns, 0, APP, ASLEEP)
    scene.switch(100.5 + 4 * turns, 0, IDLE, ASLEEP)
    return scene


# Each waits behind the other, which is one finding.
expect(taking_turns(200), ("imbalance", 4, "other", 400, 104, 108),
       says=["CPU 1 was idle", "never ran there", "1 other task"])
expect(taking_turns(200, ("third", 6, 120)), ("starvation", 4, "other", 400, 104, 108), says=["no CPU was seen idle"])
expect(taking_turns(40))
# A slightly lower nice value makes no hog.
expect(taking_turns(70, other=("other", 5, 116)))
expect(taking_turns(70, other=("other", 5, 115)), ("starvation", 4, "other", 140, 104, 108))
expect(taking_turns(40, ("third", 6, 120)))

# A task that sleeps until its input comes has no fault, and neither has one that computes.
scene = Scene()
scene.start(5, 1, OTHER)
scene.start(10, 0, HIGH)
scene.switch(11, 0, IDLE, ASLEEP)
scene.wake(900, 1, HIGH, 0)
scene.switch(900.01, 0, HIGH)
expect(scene)

# A recording of one task shows its wait, but not who had the CPU.
scene = hogged(200)
scene.preamble.append("cover tasks=some tids=4")
expect(scene, ("starvation", 4, "", 200, 100, 300), says=["does not show who"])
