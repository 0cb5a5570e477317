"""Floods, storms, long handlers and late timers, each with its healthy twins."""
from scene import ASLEEP, IDLE, Scene, expect, findings

LOOP, APP = ("loop", 1, 19), ("app", 4, 120)


def busy(task=APP):
    scene = Scene()
    scene.start(10, 0, task)
    return scene


def flood(length, scene):
    for step in range(200):
        scene.irq(100 + step, 100.01 + step, 0)
        scene.softirq(100.01 + step, 100.01 + step + length, 0)
    return scene


# The irq that raises the softirq is part of the same flood.
expect(flood(0.8, busy()), ("interrupts", 4, "NET_RX", 160, 100, 299.81),
       says=["A flood of softirq NET_RX", "app (tid 4)"], shows="160.000 ms")
expect(flood(0.8, Scene()), ("interrupts", 0, "NET_RX", 160, 100, 299.81))
expect(flood(0.8, busy()), options=["-C", "1"])
expect(flood(0.8, busy()), options=["-t", "101"])
expect(flood(0.2, busy()))

# A storm's handlers are short, and with their entries and exits they take the CPU all the same.
scene = busy()
for step in range(30000):
    scene.irq(100 + step * 0.01, 100.002 + step * 0.01, 0)
expect(scene, ("interrupts", 4, "eth0", 60, 100, 399.992))


def long_handler(length, scene):
    scene.irq(100, 100 + length, 0)
    return scene


expect(long_handler(20, busy()), ("interrupts", 4, "eth0", 20, 100, 120), says=["One run of irq 24 (eth0)"],
       shows="eth0")
expect(long_handler(80, busy()), ("interrupts", 4, "eth0", 80, 100, 180), says=["One run"])
expect(long_handler(20, Scene()), ("interrupts", 0, "eth0", 20, 100, 120))
expect(long_handler(2, busy()))
expect(long_handler(2, busy(LOOP)), ("interrupts", 1, "eth0", 2, 100, 102))
expect(long_handler(0.9, busy(LOOP)))

# A long handler is blamed for its own time, and not for one that nests in it.
scene = busy()
scene.softirq(99.9, 120.1, 0)
expect(long_handler(20, scene), ("interrupts", 4, "eth0", 20, 100, 120))

# One long softirq is no flood, though ticks cut it into pieces.
scene = busy()
scene.softirq(100, 180, 0)
for step in range(1, 20):
    scene.irq(100 + 4 * step, 100.1 + 4 * step, 0, "timer", 0)
expect(scene, ("interrupts", 4, "NET_RX", 78.1, 100, 180), says=["One run of softirq NET_RX"])
assert "One run of softirq NET_RX" in findings("scene.dat", "--time", "1.11,1.17")[0]["summary"]


def stalling(task):
    scene = busy(task)
    for number, length in enumerate((12, 15, 11)):
        scene.irq(100 + 100 * number, 100 + 100 * number + length, 0, f"device{number}", 30 + number)
    return scene


# If any handler may be slow, it is the machine. That is one finding, and only for a task that minds.
expect(stalling(LOOP), ("interrupts", 1, "device1", 38, 200, 215), says=["suspect the machine"], shows="device1")
expect(stalling(APP))
scene = stalling(APP)
for step in range(5):
    scene.irq(500 + 50 * step, 512 + 50 * step, 0)
expect(scene, ("interrupts", 4, "eth0", 60, 500, 512))

# The queues of one device are one handler. They are no sign of a stall, and make one finding.
scene = Scene(cpus=3)
for cpu in range(3):
    scene.irq(100 + 100 * cpu, 120 + 101 * cpu, cpu, f"nvme0q{cpu}", 40 + cpu)
expect(scene, ("interrupts", 0, "nvme0q2", 22, 300, 322))
scene = Scene(cpus=3)
for cpu in range(3):
    for step in range(200 - cpu):
        scene.irq(100 + step, 100.6 + step, cpu, f"eth0-rx-{cpu}", 40 + cpu)
expect(scene, ("interrupts", 0, "eth0-rx-0", 120, 100, 299.6))


def late_timer(length, task=LOOP):
    scene = busy(task)
    scene.switch(99.8, 0, IDLE, ASLEEP)
    scene.timer(100, 100 + length, 0, "hrtimer_wakeup", task)
    scene.switch(100.01 + length, 0, task)
    return scene


expect(late_timer(3), ("late-timer", 1, "idle", 3, 100, 103), says=["CPU 0 was idle"], shows="3.000 ms late")
expect(late_timer(0.9))
expect(late_timer(3, APP))
expect(late_timer(60, APP), ("late-timer", 4, "idle", 60, 100, 160))
# Who held the CPU is told of the worst only, and the sentence says so.
scene = late_timer(3)
scene.wake(199, 0, APP, 0)
scene.switch(199, 0, APP, ASLEEP)
scene.timer(200, 206, 0, "hrtimer_wakeup", LOOP)
scene.switch(206.01, 0, LOOP, ASLEEP)
expect(scene, ("late-timer", 1, "app", 9, 200, 206), says=["at worst while app (tid 4) held"])
assert "suspect the machine" not in findings("scene.dat")[0]["summary"]
for number, name in enumerate(("eth0", "sata", "usb")):
    scene.irq(500 + 10 * number, 502 + 10 * number, 1, name, 30 + number)
expect(scene, ("late-timer", 1, "app", 9, 200, 206), says=["suspect the machine"])
# The handler that made the timer late is the root.
expect(long_handler(20, late_timer(20)), ("interrupts", 1, "eth0", 20, 100, 120), says=["loop (tid 1, RT 80) waited"])

# A task that overruns its period sets its timer for the past. That is late only from when the task sleeps.
for length, wanted in ((0.1, []), (3, [("late-timer", 1, "idle", 3, 100, 103)])):
    scene = busy(LOOP)
    scene.switch(100, 0, IDLE, ASLEEP)
    scene.timer(20, 100 + length, 0, "hrtimer_wakeup", LOOP)
    scene.switch(100.01 + length, 0, LOOP)
    expect(scene, *wanted)
