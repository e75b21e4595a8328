package offramp.attach;

import edu.boun.edgecloudsim.core.SimManager;
import edu.boun.edgecloudsim.core.SimSettings;
import edu.boun.edgecloudsim.edge_client.Task;
import java.util.List;
import java.util.function.ToIntFunction;
import offramp.episode.Decider;
import offramp.episode.Request;

/** Takes one episode's decisions to the decider, and its answers back. */
record Attachment(List<Target> targets, Observer observer, OutcomeWatch watch, Decider decider,
    boolean forgets) implements Adapter.Choice {
  @Override
  public int target(Task task, ToIntFunction<Task> own) {
    if (forgets) {
      // CloudSim searches this list to bind each task, and never takes a task out of it.
      SimManager.getInstance().getMobileDeviceManager().getCloudletList().clear();
    }
    Request request = watch.requestOf(task.getCloudletId());
    if (!decider.takes(request)) {
      float[] seen = decider.forecasts() ? observer.observe(task) : null;
      int id = own.applyAsInt(task);
      for (int index = 0; index < targets.size(); index++) {
        request.target = targets.get(index).id() == id ? index : request.target;
      }
      if (seen != null) {
        decider.watched(request, seen);
        if (request.target >= 0) {
          observer.sent(task, request.target);
        }
      }
      return id;
    }
    request.vehicle = task.getMobileDeviceId();
    request.application = task.getTaskType();
    request.setSizes(
        task.getCloudletFileSize(), task.getCloudletOutputSize(), task.getCloudletLength());
    request.deadlineS =
        SimSettings.getInstance().getTaskLookUpTable()[request.application][Observer.DEADLINE];
    request.target =
        decider.choose(request, observer.observe(task), task, SimManager.getInstance());
    observer.sent(task, request.target);
    return targets.get(request.target).id();
  }
}
