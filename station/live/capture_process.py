"""The capture process: the only writer of a live exam, and the parent of the analysis process."""

import logging

from calibration.errors import InputError
from station.live import events, messages
from station.live.link import Child, Parent
from station.log import start_log

GRACE_S = 4.0  # for ending the exam once the display has gone


def main() -> None:
    start_log("capture")
    display = Parent(GRACE_S)
    analysis = Child("station.live.analysis_process")  # before our own imports, so that both load at once
    try:
        display.send(messages.Started())
        from station.live.session import serve

        serve(display, analysis)
    except InputError as error:
        display.send(events.Failed(str(error), last=True))
        analysis.kill()
        display.gone.wait()  # it lets go once it has read why; leaving sooner could reset the connection
    except Exception:
        logging.getLogger("station").exception("The capture process failed")
    finally:
        analysis.kill()
        display.leave()


if __name__ == "__main__":
    main()
