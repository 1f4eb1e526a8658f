<mujoco>
  <!-- A key switch. The origin is on its axis, in the middle of the key's bow, whose faces are ±y. -->
  <default>
    <geom solref="0.004 1" solimp="0.999 0.9999 0.0001"/>
  </default>
  <worldbody>
    <geom name="housing" type="box" size="0.025 0.025 0.02" pos="0 0 -0.04" rgba="0.45 0.5 0.58 1"/>
    <body name="key">
      <joint name="barrel" axis="0 0 -1" range="0 90" armature="0.0002" damping="0.005"
             solreflimit="0.004 1" solimplimit="0.999 0.9999 0.0001"
             solreffriction="0.004 1" solimpfriction="0.999 0.9999 0.0001"/>
      <geom name="bow" type="box" size="0.012 0.002 0.012" mass="0.015" rgba="0.85 0.7 0.2 1"/>
      <geom name="blade" type="box" size="0.004 0.001 0.003" pos="0 0 -0.015" mass="0.002" rgba="0.85 0.7 0.2 1"/>
    </body>
  </worldbody>
</mujoco>
