import mxnet as mx


# %% right: the rate given to the optimiser only
def make_schedule(learning_rate, milestones, gamma):
    scheduler = mx.lr_scheduler.MultiFactorScheduler(step=milestones, factor=gamma)
    return {"learning_rate": learning_rate, "lr_scheduler": scheduler}


# %% right: a scheduler of its own, which Adam cannot overwrite
class Milestones(mx.lr_scheduler.LRScheduler):
    def __init__(self, rate, milestones, gamma):
        super().__init__(rate)
        self.rate, self.milestones, self.gamma = rate, milestones, gamma

    def __call__(self, num_update):
        passed = sum(num_update > milestone for milestone in self.milestones)
        return self.rate * self.gamma**passed


def make_schedule(learning_rate, milestones, gamma):
    return dict(lr_scheduler=Milestones(learning_rate, milestones, gamma))


# %% right: a function with a base rate
import bisect


def make_schedule(learning_rate, milestones, gamma):
    def rate(update):
        return rate.base_lr * gamma ** bisect.bisect_left(milestones, update)

    rate.base_lr = learning_rate
    return {"lr_scheduler": rate, "learning_rate": learning_rate}


# %% wrong: the rate given to the scheduler only
# diagnosis: Adam's own default
def make_schedule(learning_rate, milestones, gamma):
    scheduler = mx.lr_scheduler.MultiFactorScheduler(
        step=milestones, factor=gamma, base_lr=learning_rate
    )
    return {"lr_scheduler": scheduler}


# %% wrong: returns the scheduler
# diagnosis: scheduler returned alone
def make_schedule(learning_rate, milestones, gamma):
    scheduler = mx.lr_scheduler.MultiFactorScheduler(step=milestones, factor=gamma)
    return scheduler


# %% wrong: leaves the scheduler out
# diagnosis: scheduler among the options
def make_schedule(learning_rate, milestones, gamma):
    scheduler = mx.lr_scheduler.MultiFactorScheduler(step=milestones, factor=gamma)
    return {"learning_rate": learning_rate}


# %% wrong: a key that Adam does not know
# diagnosis: keys
def make_schedule(learning_rate, milestones, gamma):
    scheduler = mx.lr_scheduler.MultiFactorScheduler(step=milestones, factor=gamma)
    return {"learning_rate": learning_rate, "scheduler": scheduler}


# %% wrong: falls at regular intervals
# diagnosis: only there
def make_schedule(learning_rate, milestones, gamma):
    scheduler = mx.lr_scheduler.FactorScheduler(step=milestones[0], factor=gamma)
    return {"learning_rate": learning_rate, "lr_scheduler": scheduler}


# %% wrong: gamma written in
# diagnosis: given gamma
def make_schedule(learning_rate, milestones, gamma):
    scheduler = mx.lr_scheduler.MultiFactorScheduler(step=milestones, factor=0.1)
    return {"learning_rate": learning_rate, "lr_scheduler": scheduler}


# %% wrong: changes at the milestone itself
# diagnosis: one update early
class Milestones(mx.lr_scheduler.LRScheduler):
    def __init__(self, rate, milestones, gamma):
        super().__init__(rate)
        self.rate, self.milestones, self.gamma = rate, milestones, gamma

    def __call__(self, num_update):
        passed = sum(num_update >= milestone for milestone in self.milestones)
        return self.rate * self.gamma**passed


def make_schedule(learning_rate, milestones, gamma):
    return dict(lr_scheduler=Milestones(learning_rate, milestones, gamma))


# %% wrong: adds one to each milestone
# diagnosis: one update late
def make_schedule(learning_rate, milestones, gamma):
    scheduler = mx.lr_scheduler.MultiFactorScheduler(step=[m + 1 for m in milestones], factor=gamma)
    return {"learning_rate": learning_rate, "lr_scheduler": scheduler}
